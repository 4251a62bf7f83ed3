#pragma once

#include <cstddef>
#include <span>

namespace tenfill {

/// box_distances works on whole multiples of this many boxes in a row.
inline constexpr std::size_t kBoxesAtOnce = 16;

/// distances[r · width + k] = Σ (pattern[c] − grid[rows[r] + k + cells[c]])² over the cells c, for
/// k up to `width`, which is a multiple of kBoxesAtOnce.
void box_distances(const float* grid, std::span<const float> pattern,
                   std::span<const std::size_t> cells, std::span<const std::size_t> rows,
                   std::size_t width, float* distances);

}  // namespace tenfill
