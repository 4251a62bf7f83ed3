#include "kernels/field/stencils.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "core/mask.hpp"

namespace tenfill {
namespace {

/// Calls body(slab, from, to, inner) on stretches of 0 … `count` in every slab, across the threads.
/// A short `inner` is passed as a constant, so that loops over it unroll.
template <class Body>
void for_each_stretch(const AroundAxis& around, std::size_t count, Body body) {
  const std::size_t stretch = std::max<std::size_t>(1, 4096 / around.inner);
  const std::size_t stretches = (count + stretch - 1) / stretch;
  const bool large = around.outer * count * around.inner >= 16384;
  share_loop(around.outer * stretches, large, [&](std::size_t task) {
    const std::size_t from = task % stretches * stretch;
    const std::size_t to = std::min(count, from + stretch);
    widely([&] {
      if (around.inner == 1) {
        body(task / stretches, from, to, std::integral_constant<std::size_t, 1>());
      } else if (around.inner == 3) {
        body(task / stretches, from, to, std::integral_constant<std::size_t, 3>());
      } else {
        body(task / stretches, from, to, around.inner);
      }
    });
  });
}

/// With `first`, `out` is taken to be 0.
void add_differences(const AroundAxis& around, float weight, const float* in, float* out,
                     bool first) {
  const std::size_t last = around.length - 1;
  for_each_stretch(around, around.length, [=](auto slab, auto from, auto to, auto inner) {
    const float* x = in + slab * around.length * inner;
    float* y = out + slab * around.length * inner;
    const std::size_t end = std::min(to, last) * inner;
    if (first) std::fill(y + from * inner, y + to * inner, 0.0F);
#pragma omp simd
    for (std::size_t k = std::max<std::size_t>(from, 1) * inner; k < end; ++k) {
      y[k] += weight * ((x[k] - x[k - inner]) + (x[k] - x[k + inner]));
    }
    for (std::size_t k = 0; from == 0 && k < inner; ++k) y[k] += weight * (x[k] - x[k + inner]);
    for (std::size_t k = end; k < to * inner; ++k) y[k] += weight * (x[k] - x[k - inner]);
  });
}

}  // namespace

void laplacian(const Shape& shape, std::span<const double> weights, const float* in, float* out) {
  bool first = true;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (weights[n] == 0 || shape[n] < 2) continue;
    add_differences(AroundAxis(shape, n), static_cast<float>(weights[n]), in, out,
                    std::exchange(first, false));
  }
  if (first) std::fill_n(out, cell_count(shape), 0.0F);
}

void refine_along(const Shape& shape, std::size_t axis, const float* coarse, float* fine) {
  const AroundAxis around(shape, axis);
  const std::size_t half = (around.length + 1) / 2;
  for_each_stretch(around, half, [&](auto slab, auto from, auto to, auto inner) {
    for (std::size_t j = from; j < to; ++j) {
      const float* own = coarse + (slab * half + j) * inner;
      const float* before = j > 0 ? own - inner : own;
      const float* after = j + 1 < half ? own + inner : own;
      float* y = fine + (slab * around.length + 2 * j) * inner;
      for (std::size_t k = 0; k < inner; ++k) y[k] = 0.75F * own[k] + 0.25F * before[k];
      if (2 * j + 1 == around.length) break;
      for (std::size_t k = 0; k < inner; ++k) y[inner + k] = 0.75F * own[k] + 0.25F * after[k];
    }
  });
}

void coarsen_along(const Shape& shape, std::size_t axis, const float* fine, float* coarse) {
  const AroundAxis around(shape, axis);
  const std::size_t half = (around.length + 1) / 2;
  for_each_stretch(around, half, [&](auto slab, auto from, auto to, auto inner) {
    for (std::size_t j = from; j < to; ++j) {
      const float* even = fine + (slab * around.length + 2 * j) * inner;
      const float* before = j > 0 ? even - inner : even;
      float* y = coarse + (slab * half + j) * inner;
      if (2 * j + 1 == around.length) {
        for (std::size_t k = 0; k < inner; ++k) y[k] = 0.75F * even[k] + 0.25F * before[k];
        break;
      }
      const float* odd = even + inner;
      const float* after = j + 1 < half ? odd + inner : odd;
      for (std::size_t k = 0; k < inner; ++k) {
        y[k] = 0.75F * (even[k] + odd[k]) + 0.25F * (before[k] + after[k]);
      }
    }
  });
}

}  // namespace tenfill
