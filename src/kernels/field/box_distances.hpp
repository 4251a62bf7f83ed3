#pragma once

#include <cstddef>
#include <span>

namespace tenfill {

/// distances[k] = Σ (grid[box + c] − grid[others[k] + c])² over the offsets c in `cells`, which
/// come in contiguous runs of `run`.
void box_distances(const float* grid, std::size_t box, std::span<const std::size_t> others,
                   std::span<const std::size_t> cells, std::size_t run, std::span<float> distances);

}  // namespace tenfill
