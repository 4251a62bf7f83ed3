#pragma once

#include <array>
#include <cstdint>

#include "kernels/sparse/factor_matrix.hpp"

namespace tenfill::sparse {

/// Names the random numbers of one step of a sampler.
struct NoiseKey {
  std::uint64_t seed = 0;
  std::uint32_t sweep = 0;
  std::uint32_t stream = 0;
};

/// Draws `count` standard normal numbers for each of kLine rows, side by side: the j-th of row l is
/// out[j · kLine + l]. They depend on the key, the row and j alone. `out` is aligned, and has room
/// for `count` rounded up to a multiple of 4.
void draw_normals(NoiseKey key, const std::array<std::uint32_t, kLine>& rows, std::size_t count,
                  float* out);

}  // namespace tenfill::sparse
