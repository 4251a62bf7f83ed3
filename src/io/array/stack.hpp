#pragma once

#include <span>
#include <vector>

#include "tenfill/values.hpp"

namespace tenfill::io {

/// Arrays side by side along a new last axis, in a grid of `cells` for each. `places` is as in
/// ArrayContent; the cells that it leaves out are NaN.
[[nodiscard]] Values stacked(const std::vector<Values>& parts, std::span<const std::size_t> places,
                             std::size_t cells);

/// One of `count` arrays back from such a grid.
[[nodiscard]] Values unstacked(const Values& grid, std::span<const std::size_t> places,
                               std::size_t part, std::size_t count);

}  // namespace tenfill::io
