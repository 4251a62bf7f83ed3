#pragma once

#include <span>
#include <vector>

#include "kernels/owned_matrix.hpp"

namespace tenfill {

/// A matrix product whose rows lie anywhere in two grids, so that all lags of some series are one
/// product and nothing is copied:
///
///     out[outputs[i] + t] = scales[outputs[i] + t] · Σₖ weights(k, i) · in[inputs[k] + t]
struct ShiftedProduct {
  /// It works on whole multiples of this many steps.
  static constexpr std::size_t kSteps = 48;

  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
  Matrix<float> weights;
  /// Whether it adds to the outputs.
  bool adds = false;

  /// For t from `first` up to `end`, on the calling thread. Null `scales` are 1.
  void apply(const float* in, float* out, std::size_t first, std::size_t end,
             const float* scales = nullptr) const;
};

}  // namespace tenfill
