#include "kernels/sparse/normals.hpp"

// Only Philox's scalar form is used, which the compiler vectorises for each instruction set.
#define R123_USE_SSE 0
#include <Random123/philox.h>

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/normals.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>

#include "kernels/sparse/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

/// Box and Muller's transform of two lines of uniform numbers, in place.
HWY_INLINE void make_normal(float* first, float* second) {
  for (std::size_t l = 0; l < kLine; l += kLanes) {
    const Floats log = hn::Log(kTag, hn::Load(kTag, first + l));
    const Floats radius = hn::Sqrt(hn::Abs(hn::Add(log, log)));
    const Floats angle =
        hn::Mul(hn::Load(kTag, second + l), hn::Set(kTag, 2 * std::numbers::pi_v<float>));
    hn::Store(hn::Mul(radius, hn::Cos(kTag, angle)), kTag, first + l);
    hn::Store(hn::Mul(radius, hn::Sin(kTag, angle)), kTag, second + l);
  }
}

void draw_lines(NoiseKey key, const std::uint32_t* HWY_RESTRICT rows, std::size_t count,
                float* HWY_RESTRICT out) {
  const philox4x32_key_t seed = {
      {static_cast<std::uint32_t>(key.seed), static_cast<std::uint32_t>(key.seed >> 32)}};
  for (std::uint32_t j = 0; j < count; j += 4, out += 4 * kLine) {
    for (std::size_t l = 0; l < kLine; ++l) {
      const philox4x32_ctr_t bits = philox4x32_R(10, {{rows[l], j, key.sweep, key.stream}}, seed);
      for (std::size_t k = 0; k < 4; ++k) {
        const auto whole = static_cast<float>(static_cast<std::int32_t>(bits.v[k] >> 1));
        out[k * kLine + l] = (whole + 0.5F) * 0x1p-31F;
      }
    }
    make_normal(out, out + kLine);
    make_normal(out + 2 * kLine, out + 3 * kLine);
  }
}

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::sparse {

HWY_EXPORT(draw_lines);

void draw_normals(NoiseKey key, const std::array<std::uint32_t, kLine>& rows, std::size_t count,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(draw_lines)(key, rows.data(), count, out);
}

}  // namespace tenfill::sparse
#endif
