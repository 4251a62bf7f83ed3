#pragma once

#include <memory>

#include "methods/factor/bayes/draws.hpp"
#include "methods/factor/bayes/features.hpp"

namespace tenfill::factor {

/// On the precision of one column of a factor matrix, for data of deviation 1.
inline constexpr GammaPrior kColumnPrior{0.5, 0.01};

/// On the precision of a band's slopes, over that of their column.
inline constexpr GammaPrior kBandPrior{0.5, 0.001};

/// The Gaussian prior on the rows of one axis, with parameters that are sampled too.
class AxisPrior {
 public:
  virtual ~AxisPrior() = default;

  /// Whether a row's prior depends on its neighbours.
  [[nodiscard]] virtual bool chained() const = 0;

  /// Draws the parameters, given the rows. With `scales`, also those that let rows differ in scale.
  virtual void draw(NoiseKey key, bool scales) = 0;

  /// The prior of one row, given all others. The row past the last is for kUnseen.
  virtual void describe(std::size_t row, float* precision, float* mean) const = 0;

  virtual void archive(Archive& archive) = 0;
};

// `precisions` are those that the columns start with.

/// Each column is a stationary random walk around its mean: a first-order autoregression.
[[nodiscard]] std::unique_ptr<AxisPrior> chain_prior(const FactorMatrix& rows,
                                                     const std::vector<float>& precisions);

/// Rows scatter around a linear function of their features, each term by an amount of its own.
[[nodiscard]] std::unique_ptr<AxisPrior> feature_prior(const Factorisation& model, std::size_t axis,
                                                       const SortedCells& cells, Features features,
                                                       const std::vector<float>& precisions);

}  // namespace tenfill::factor
