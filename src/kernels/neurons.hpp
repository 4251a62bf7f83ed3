#pragma once

#include <span>

#include "kernels/matrix.hpp"

namespace tenfill {

/// out = bend(the left half of `in`) · its right half, where bend is a smooth max(0, x).
void gate(MatrixView<const float> in, MatrixView<float> out);

/// Replaces `in` by the gradient with respect to it, from that with respect to the gate's output.
void gate_gradient(MatrixView<float> in, MatrixView<const float> gradient);

struct AdamRates {
  /// The shares by which the running means move.
  float first;
  float second;
};

/// Updates the running means of the gradient and its square, and replaces it by Adam's direction.
void adam_direction(std::span<float> gradient, float* first, float* second, AdamRates rates);

/// weights = keep · weights + scale · step.
void move_weights(std::span<float> weights, float keep, float scale, const float* step);

}  // namespace tenfill
