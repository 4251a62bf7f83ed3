#pragma once

#include <algorithm>
#include <utility>

#include "tenfill/cells.hpp"

namespace tenfill::io {

/// Visits the cells of a shape in row-major order, giving each one's offset under other strides.
class Walk {
 public:
  Walk(Shape shape, Shape steps)
      : shape_(std::move(shape)), steps_(std::move(steps)), index_(shape_.size(), 0) {}

  /// The row-major offsets of an array's cells, in the order in which it stores them.
  [[nodiscard]] static Walk stored(Shape shape, bool column_major) {
    if (!column_major) return {{cell_count(shape)}, {1}};
    Shape steps = strides(shape);
    std::ranges::reverse(shape);
    std::ranges::reverse(steps);
    return {std::move(shape), std::move(steps)};
  }

  /// A new walk, that begins after so many cells.
  [[nodiscard]] Walk from(std::size_t cells) const {
    Walk walk(shape_, steps_);
    for (std::size_t n = shape_.size(); n-- > 0; cells /= shape_[n]) {
      walk.index_[n] = cells % shape_[n];
      walk.offset_ += walk.index_[n] * steps_[n];
    }
    return walk;
  }

  std::size_t next() {
    const std::size_t here = offset_;
    for (std::size_t n = shape_.size(); n-- > 0;) {
      offset_ += steps_[n];
      if (++index_[n] < shape_[n]) break;
      offset_ -= steps_[n] * shape_[n];
      index_[n] = 0;
    }
    return here;
  }

 private:
  Shape shape_;
  Shape steps_;
  Shape index_;
  std::size_t offset_ = 0;
};

}  // namespace tenfill::io
