#pragma once

#include <string>

#include "problem/tally.hpp"

namespace tenfill {

/// Observed cells that are kept out of a fit, and left as they are in the file.
struct WildCells {
  /// Places in Observations::values(), rising.
  std::vector<std::size_t> places{};
  std::vector<std::string> warnings{};
};

/// Whether people and instruments write this for "no value": −99, 999.9, −32768, 1e20.
[[nodiscard]] bool looks_like_code(double value);

/// Finds values that lie far beyond their variable's tail and, in a table's time series, lone
/// spikes and stretches that are stuck. An extreme that the cells around it share is real.
[[nodiscard]] WildCells find_wild(const Observations& data, const std::vector<Tally>& tallies);

}  // namespace tenfill
