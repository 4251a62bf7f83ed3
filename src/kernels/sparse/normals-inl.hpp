// Normal numbers for many rows at once. Included once for each instruction set.
#if defined(TENFILL_SPARSE_NORMALS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENFILL_SPARSE_NORMALS_INL
#undef TENFILL_SPARSE_NORMALS_INL
#else
#define TENFILL_SPARSE_NORMALS_INL
#endif

// Only Philox's scalar form is used, which the compiler vectorises for each instruction set.
#define R123_USE_SSE 0
#include <Random123/philox.h>
#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include "kernels/sparse/batch-inl.hpp"
#include "kernels/sparse/noise_key.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

/// Box and Muller's transform of two vectors of uniform numbers, in place.
HWY_INLINE void make_normal(float* pair) {
  const Floats log = hn::Log(kTag, at(pair, 0));
  const Floats radius = hn::Sqrt(hn::Abs(hn::Add(log, log)));
  const Floats angle = hn::Mul(at(pair, 1), hn::Set(kTag, 2 * std::numbers::pi_v<float>));
  put(hn::Mul(radius, hn::Cos(kTag, angle)), pair, 0);
  put(hn::Mul(radius, hn::Sin(kTag, angle)), pair, 1);
}

/// Draws `count` standard normal numbers for each row, side by side, rounded up to a multiple of 4.
/// They depend on the key and the row alone, not on the lane or the instruction set.
HWY_NOINLINE inline void draw_normals(NoiseKey key, std::array<Index, kLanes> rows,
                                      std::size_t count, float* HWY_RESTRICT out) {
  const philox4x32_key_t seed = {
      {static_cast<std::uint32_t>(key.seed), static_cast<std::uint32_t>(key.seed >> 32)}};
  for (std::uint32_t j = 0; j < count; j += 4, out += 4 * kLanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const philox4x32_ctr_t bits =
          philox4x32_R(10, {{rows[lane], j, key.sweep, key.stream}}, seed);
      for (std::size_t k = 0; k < 4; ++k) {
        const auto whole = static_cast<float>(static_cast<std::int32_t>(bits.v[k] >> 1));
        out[k * kLanes + lane] = (whole + 0.5F) * 0x1p-31F;
      }
    }
    make_normal(out);
    make_normal(out + 2 * kLanes);
  }
}

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
