#pragma once

#include "kernels/trees.hpp"

namespace tenfill {

/// A ridge regression with a penalty for each group of features. They are chosen by leaving out
/// runs of rows, as suits rows that resemble the next.
struct BlockRidge {
  BlockRidge() = default;
  /// Rows whose target is NaN are left out. `run` is counted in the others. `fitted` gets each
  /// row's prediction, from a fit that did not see that row's run.
  BlockRidge(const Features& features, std::span<const std::size_t> groups,
             std::span<const float> target, std::size_t run, std::vector<float>& fitted);

  /// For this many rows.
  [[nodiscard]] std::vector<float> predict(const Features& features, std::size_t rows) const;

  /// One for each feature, and then the intercept.
  std::vector<float> weights;
};

}  // namespace tenfill
