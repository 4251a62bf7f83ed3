#pragma once

#include "tenfill/method.hpp"

namespace tenfill {

/// The observations on which to choose a method's settings: all of them, unless they are a long
/// list. Of that it takes whole rows of the longest axis, so that these keep their counts. It takes
/// fewer where `given` fixes the length of the final fit, so as to stay small beside it.
///
/// In a cluster every process gets the same sample as a single one would.
[[nodiscard]] Observations search_sample(const Observations& data, const Settings& given,
                                         const FitContext& context);

/// This process's part of observations that all processes hold.
[[nodiscard]] Observations own_share(const Observations& sample, const Cluster& cluster);

/// A box of a grid, with the marks of its unwanted cells.
struct GridPart {
  Observations grid;
  std::vector<std::uint8_t> unwanted;
};

/// A box of about this many cells, with gaps like those of the whole. It is cut from the longest
/// axes, and keeps a table's or a series' columns together.
[[nodiscard]] GridPart grid_part(const Observations& grid, std::span<const std::uint8_t> unwanted,
                                 double cells);

}  // namespace tenfill
