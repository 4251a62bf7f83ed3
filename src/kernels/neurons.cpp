// Plain loops, which the compiler turns into vectors of each instruction set.
#include "kernels/neurons.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/neurons.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {

// bend(x) = x · (1 + x / √(x² + 1)) / 2.
void gate_rows(MatrixView<const float> in, MatrixView<float> out) {
  for (std::size_t row = 0; row < out.rows; ++row) {
    const float* x = &in(row, 0);
    float* to = &out(row, 0);
#pragma omp simd
    for (std::size_t k = 0; k < out.cols; ++k) {
      to[k] = 0.5F * x[k] * (1 + x[k] / std::sqrt(x[k] * x[k] + 1)) * x[out.cols + k];
    }
  }
}

void gate_gradient_rows(MatrixView<float> in, MatrixView<const float> gradient) {
  for (std::size_t row = 0; row < in.rows; ++row) {
    float* x = &in(row, 0);
    float* y = x + gradient.cols;
    const float* from = &gradient(row, 0);
#pragma omp simd
    for (std::size_t k = 0; k < gradient.cols; ++k) {
      const float sine = x[k] / std::sqrt(x[k] * x[k] + 1);
      const float half = 0.5F * from[k];
      const float other = y[k];
      y[k] = half * x[k] * (1 + sine);
      x[k] = half * other * (1 + sine * (2 - sine * sine));
    }
  }
}

void adam_cells(std::span<float> gradient, float* first, float* second, AdamRates rates) {
  float* g = gradient.data();
#pragma omp simd
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    // The small terms keep an idle weight's means from becoming denormal numbers.
    first[k] += rates.first * (g[k] + 1e-20F - first[k]);
    second[k] += rates.second * (g[k] * g[k] + 1e-14F - second[k]);
    g[k] = first[k] / std::sqrt(second[k]);
  }
}

void move_cells(std::span<float> weights, float keep, float scale, const float* step) {
  float* w = weights.data();
#pragma omp simd
  for (std::size_t k = 0; k < weights.size(); ++k) w[k] = keep * w[k] + scale * step[k];
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(gate_rows);
HWY_EXPORT(gate_gradient_rows);
HWY_EXPORT(adam_cells);
HWY_EXPORT(move_cells);

void gate(MatrixView<const float> in, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(gate_rows)(in, out);
}

void gate_gradient(MatrixView<float> in, MatrixView<const float> gradient) {
  HWY_DYNAMIC_DISPATCH(gate_gradient_rows)(in, gradient);
}

void adam_direction(std::span<float> gradient, float* first, float* second, AdamRates rates) {
  HWY_DYNAMIC_DISPATCH(adam_cells)(gradient, first, second, rates);
}

void move_weights(std::span<float> weights, float keep, float scale, const float* step) {
  HWY_DYNAMIC_DISPATCH(move_cells)(weights, keep, scale, step);
}

}  // namespace tenfill
#endif
