#include "tenfill/version.hpp"

#include <hwy/targets.h>

#include "kernels/blas.hpp"

namespace tenfill {

std::string version() { return TENFILL_VERSION; }

std::string instruction_set() {
  const std::int64_t best = hwy::SupportedAndGeneratedTargets().front();
  return best == HWY_AVX3 ? "AVX-512" : hwy::TargetName(best);
}

std::string blas_kernel() { return blas::description(); }

}  // namespace tenfill
