#pragma once

#include "core/random.hpp"
#include "methods/gaussian/axis_basis.hpp"

namespace tenfill {

/// A Gaussian over a grid that is diagonal in the Kronecker product of one basis for each axis.
///
/// The variance of a coefficient is the product of its axes' variances, times a free factor for its
/// band of each axis. Without those factors the covariance would be Σ₁ ⊗ … ⊗ Σ_N; with them it can
/// also be a strong low-rank part over a floor of noise.
class KroneckerPrior {
 public:
  /// `whitening`, from 0 to 1, is how far the other axes are whitened when one is estimated.
  KroneckerPrior(Shape shape, std::vector<AxisBasis> axes, double whitening);

  /// Estimates bases and variances from a whole grid, of which the share `observed` is data.
  /// A `first` grid is a smooth fill, whose gaps lack the noise that the data has.
  void learn(const Field& grid, double observed, bool first);

  void apply_precision(const Field& in, Field& out) { filter(precisions_, in, out); }

  /// Approximates the covariance of the gaps given the observed cells.
  void apply_preconditioner(const Field& in, Field& out) { filter(pinned_variances_, in, out); }

  /// Noise whose covariance is the precision.
  void draw_force(Random& random, Field& out);

 private:
  enum class Towards { coefficients, cells };

  void transform(Towards towards, const Field& in, Field& out);
  void filter(const Field& gains, const Field& in, Field& out);
  [[nodiscard]] Field axis_variances(double power) const;
  /// Replaces each value by the mean of its block of bands.
  void average_over_blocks(Field& values) const;

  Shape shape_;
  std::vector<AxisBasis> axes_;
  double whitening_;
  Field precisions_;
  Field pinned_variances_;
  Field coefficients_;
  Field spare_;
};

}  // namespace tenfill
