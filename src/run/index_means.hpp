#pragma once

#include "problem/units.hpp"

namespace tenfill {

/// The guess for a cell of which a grid of fills knows nothing: its variable's mean, plus the mean
/// offset of each of its known indices. An index with few values has none, lest it give them away.
class IndexMeans {
 public:
  explicit IndexMeans(const Observations& grid);
  IndexMeans(const ModelState& state, const Shape& shape);

  [[nodiscard]] double value(const Cells& cells, std::size_t k) const;
  [[nodiscard]] double spread(const Cells& cells, std::size_t k) const {
    return units_.scale(units_.quantity(cells, k));
  }

  [[nodiscard]] ModelState state() const;

 private:
  Units units_;
  /// For each axis, in standard form.
  std::vector<Values> offsets_;
};

}  // namespace tenfill
