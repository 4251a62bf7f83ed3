#pragma once

#include <optional>

#include "core/mask.hpp"

namespace tenfill {

/// The places that are empty at every time, such as land in sea temperatures.
struct Land {
  std::size_t time;
  /// A grid in which the time axis has length 1.
  CellMask places;
};

/// Looks for land in a grid of three or more axes. Where no axis is known to be time, empty fibres
/// count only if they form regions of a map: lost pixels, sensor-days and blackouts do not. Nor do
/// the fibres that scattered gaps empty by chance.
[[nodiscard]] std::optional<Land> find_land(const Observations& grid, const CellMask& observed);

}  // namespace tenfill
