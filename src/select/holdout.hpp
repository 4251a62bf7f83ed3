#pragma once

#include <cstdint>
#include <span>

#include "tenfill/observations.hpp"

namespace tenfill {

/// Observations parted into those that a fit may see and those that judge it.
struct Split {
  Observations train;
  Cells cells;
  std::vector<double> truth;
};

/// Holds out the cells at these places in data.values(), given in rising order.
[[nodiscard]] Split split_at(const Observations& data, std::span<const std::size_t> places);

/// Holds out about `share` of the observations. In a grid they are shaped like the real gaps.
[[nodiscard]] Split hold_out(const Observations& data, double share, std::uint64_t seed);

}  // namespace tenfill
