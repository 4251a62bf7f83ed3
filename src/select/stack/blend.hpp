#pragma once

#include "kernels/trees.hpp"

namespace tenfill {

/// Weights of several fits, by kind of cell. They are 0 or more and sum to 1 or less; the rest goes
/// to the plain baseline, which predicts 0.
struct BlendWeights {
  std::size_t members = 0;
  /// `members` numbers for each kind.
  std::vector<double> weights{};

  [[nodiscard]] std::vector<float> apply(const Features& predictions,
                                         std::span<const Index> kinds) const;
};

struct Blend {
  BlendWeights weights;
  /// For each cell, the blend's prediction from weights that were fitted without its part.
  std::vector<float> cross_fitted;
};

/// The weights of least squared error, with each cell counting as `weights` says. Each kind's lean
/// on the overall ones, as far as does best across the parts. `parts` holds a number under kParts
/// for each cell.
[[nodiscard]] Blend fit_blend(const Features& predictions, std::span<const float> truth,
                              std::span<const Index> kinds, std::size_t kind_count,
                              std::span<const Index> parts, std::span<const float> weights);

/// The weights of least squared error, the same for all cells.
[[nodiscard]] std::vector<double> overall_weights(const Features& predictions,
                                                  std::span<const float> truth);

inline constexpr std::size_t kParts = 6;

}  // namespace tenfill
