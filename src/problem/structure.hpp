#pragma once

#include "tenfill/observations.hpp"

namespace tenfill {

/// Half the mean squared difference of observed cells `lag` apart along an axis of a grid, from a
/// sample of pairs, as a share of the variance. NaN where too few pairs are observed.
class Variogram {
 public:
  /// About so many cells are looked at, unless the grid is sparse.
  static constexpr std::size_t kSample = 60000;

  Variogram(const Observations& grid, std::size_t axis);

  [[nodiscard]] double at(std::size_t lag) const;
  /// The same for the nearest neighbours: at(1), unless so few cells are adjacent that chance would
  /// decide.
  [[nodiscard]] double next() const;
  /// The same for cells at any distance.
  [[nodiscard]] double far() const;

 private:
  std::size_t length_;
  /// Whole fibres, one after another.
  std::vector<float> fibres_;
};

/// The cycles of an evenly spaced axis's clock that it holds at least twice, in whole steps.
[[nodiscard]] std::vector<std::size_t> calendar_periods(const Axis& axis);

/// The grid with Axis::ordered set on every axis, and with the periods of its long ordered axes.
/// What the axes already say is kept.
[[nodiscard]] Observations with_structure(const Observations& grid);

/// Whether a grid with its structure is smooth along two axes or more, like an image or a map.
[[nodiscard]] bool is_picture(const Observations& grid);

/// The axes that are known to be ordered, longest first.
[[nodiscard]] std::vector<std::size_t> ordered_axes(const std::vector<Axis>& axes);

}  // namespace tenfill
