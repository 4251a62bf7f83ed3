#pragma once

#include <cstdint>

namespace tenfill::sparse {

/// Names the random numbers of one step of a sampler.
struct NoiseKey {
  std::uint64_t seed = 0;
  std::uint32_t sweep = 0;
  std::uint32_t stream = 0;
};

}  // namespace tenfill::sparse
