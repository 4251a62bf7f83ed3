#pragma once

#include <cstddef>
#include <span>

namespace tenfill {

/// Oblivious trees of one depth. Each has `depth` questions, and 2^depth leaves.
struct ObliviousTrees {
  std::size_t depth;
  /// For each question, the feature that it asks about and the value that this must exceed.
  std::span<const float* const> columns;
  const float* thresholds;
  const float* leaves;
};

/// Sets each of `sums` to the sum of the leaves that its row reaches.
void sum_leaves(const ObliviousTrees& trees, std::span<float> sums);

}  // namespace tenfill
