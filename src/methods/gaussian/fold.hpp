#pragma once

#include "kernels/field/vectors.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// Views each long ordered axis as cycles × steps within a cycle (hours as days × hours), padding
/// the last cycle. An axis without a period is cut into blocks.
class Folding {
 public:
  /// Axes too long for a basis are folded, and those of three cycles or more that outnumber the
  /// cells beside them. Other ordered axes from `cosines_from` are padded for quicker cosines.
  explicit Folding(const std::vector<Axis>& axes, std::size_t cosines_from = SIZE_MAX);

  /// The folded axes, shortest first: products along an axis are fastest when long rows lie inside.
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }

  /// A padding cell copies the cell one cycle before.
  [[nodiscard]] Field fold(Field grid) const;
  /// Padding cells are gaps.
  [[nodiscard]] Field fold_gaps(Field gaps) const;
  [[nodiscard]] Field unfold(const Field& folded) const;

 private:
  /// Pads, and puts the axes in their order.
  [[nodiscard]] Field padded(Field grid, bool with_ones) const;

  Shape shape_;
  /// For each axis, its length when padded and the length of its cycle.
  Shape padded_;
  Shape cycles_;
  std::vector<Axis> axes_;
  /// For each of those, its stride in the padded grid.
  Shape strides_;
};

}  // namespace tenfill
