#include "kernels/field/shifted_product.hpp"

#include "kernels/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/field/shifted_product.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace {

constexpr std::size_t kVectors = 3;
constexpr std::size_t kMostOutputs = kHas32Registers ? 8 : 4;
using Tag = hn::CappedTag<float, 16>;
constexpr std::size_t kWidth = hn::MaxLanes(Tag());

template <std::size_t kOutputs>
HWY_NOINLINE void shifted_tile(const ShiftedProduct& p, std::size_t row, const float* in,
                               float* out, const float* scales) {
  const Tag d;
  hn::Vec<Tag> sum[kOutputs * kVectors];
#pragma GCC unroll 24
  for (std::size_t k = 0; k < kOutputs * kVectors; ++k) sum[k] = hn::Zero(d);
  const float* weights = &p.weights(0, row);
  for (std::size_t k = 0; k < p.inputs.size(); ++k) {
    hn::Vec<Tag> x[kVectors];
#pragma GCC unroll 3
    for (std::size_t v = 0; v < kVectors; ++v) x[v] = hn::LoadU(d, in + p.inputs[k] + v * kWidth);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kOutputs; ++i) {
      const auto weight = hn::Set(d, weights[k * p.weights.cols() + i]);
#pragma GCC unroll 3
      for (std::size_t v = 0; v < kVectors; ++v) {
        sum[i * kVectors + v] = hn::MulAdd(weight, x[v], sum[i * kVectors + v]);
      }
    }
  }
#pragma GCC unroll 24
  for (std::size_t k = 0; k < kOutputs * kVectors; ++k) {
    float* to = out + p.outputs[row + k / kVectors] + k % kVectors * kWidth;
    auto value = sum[k];
    if (scales != nullptr) value = hn::Mul(value, hn::LoadU(d, scales + (to - out)));
    hn::StoreU(p.adds ? hn::Add(value, hn::LoadU(d, to)) : value, d, to);
  }
}

template <std::size_t kOutputs = kMostOutputs>
auto tile_for(std::size_t outputs) -> decltype(&shifted_tile<1>) {
  if constexpr (kOutputs > 1) {
    if (outputs < kOutputs) return tile_for<kOutputs - 1>(outputs);
  }
  return shifted_tile<kOutputs>;
}

}  // namespace

void shifted_product(const ShiftedProduct& p, const float* in, float* out, std::size_t first,
                     std::size_t end, const float* scales) {
  const std::size_t piece = even_piece(p.outputs.size(), kMostOutputs);
  for (std::size_t t = first; t < end; t += kVectors * kWidth) {
    for (std::size_t row = 0; row < p.outputs.size(); row += piece) {
      tile_for(std::min(piece, p.outputs.size() - row))(p, row, in + t, out + t,
                                                        scales != nullptr ? scales + t : nullptr);
    }
  }
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(shifted_product);

void ShiftedProduct::apply(const float* in, float* out, std::size_t first, std::size_t end,
                           const float* scales) const {
  HWY_DYNAMIC_DISPATCH(shifted_product)(*this, in, out, first, end, scales);
}

}  // namespace tenfill
#endif
