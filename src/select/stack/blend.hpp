#pragma once

#include <functional>

#include "kernels/trees.hpp"

namespace tenfill {

/// The kinds of cell that a stack tells apart: for each parent, such as a column, some siblings,
/// such as near and far from an observed cell. What is learned of a kind leans on its parent's.
struct CellKinds {
  std::size_t parents = 1;
  std::size_t siblings = 1;

  [[nodiscard]] std::size_t count() const { return parents * siblings; }
};

/// Weights of several fits, by kind of cell. They are 0 or more and sum to 1 or less; the rest goes
/// to the plain baseline, which predicts 0.
struct BlendWeights {
  std::size_t members = 0;
  /// `members` numbers for each kind.
  std::vector<double> weights{};

  [[nodiscard]] std::vector<float> apply(const Features& predictions,
                                         std::span<const Index> kinds) const;
  /// Each member's weight, averaged over cells of these kinds.
  [[nodiscard]] std::vector<double> shares(std::span<const Index> kinds) const;
};

/// Held-out cells, and what several fits predicted for them.
struct BlendProblem {
  const Features& predictions;
  std::span<const float> truth;
  std::span<const Index> kinds;
  CellKinds scheme;
  /// The made-up gap of each cell. Cells of one gap never judge each other.
  std::span<const std::size_t> gaps;
};

struct Blend {
  BlendWeights weights;
  /// For each cell, the blend's prediction from weights that were fitted without its gap.
  std::vector<float> cross_fitted;
};

/// The weights of least squared error over `spreads`, or over 1 where that is empty. Dividing by
/// the spread, not its square, lets the many quiet cells teach the few wild ones.
///
/// Each kind's weights lean on the overall ones, as far as does best on gaps left out. Where a few
/// gaps hold most of the error, fits that do about as well share their weight.
[[nodiscard]] Blend fit_blend(const BlendProblem& problem, std::span<const float> spreads = {});

/// The least error of a blend of just some of the fits, with weights for each kind.
using SubsetError = std::function<double(std::vector<std::size_t> members)>;

/// With more `caution`, a few gaps leave more doubt of each fit, and several fits gain by that.
[[nodiscard]] SubsetError subset_error(const BlendProblem& problem, std::span<const float> spreads,
                                       double caution);

/// How many gaps of equal error would tell as much of the mean squared error as these do.
[[nodiscard]] double effective_gaps(std::span<const float> errors,
                                    std::span<const std::size_t> gaps);

/// By how much to widen intervals that rest on errors of these sizes. A few gaps leave the scale in
/// doubt, as in Student's t, by as much as their sizes differ from gap to gap.
[[nodiscard]] double small_sample_widening(std::span<const float> sizes,
                                           std::span<const std::size_t> gaps);

/// The mean of `sizes` over the cells of each kind, which leans on its parent's and that on all,
/// and is above 0.
[[nodiscard]] std::vector<double> mean_by_kind(std::span<const float> sizes,
                                               std::span<const Index> kinds, CellKinds scheme);

}  // namespace tenfill
