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

  /// The offsets of the values of new data that lie far beyond any of the fitted data.
  [[nodiscard]] std::vector<std::size_t> far_out(const Observations& grid) const;

  [[nodiscard]] ModelState state() const;

 private:
  Units units_;
  /// For each axis, in standard form.
  std::vector<Values> offsets_;
};

}  // namespace tenfill
