#pragma once

#include "methods/gaussian/axis_basis.hpp"
#include "methods/gaussian/stochastic_em.hpp"

namespace tenfill {

/// A Gaussian over a grid that is diagonal in the Kronecker product of one basis for each axis.
///
/// The variance of a coefficient is the product of its axes' variances, times a free factor for its
/// band of each axis. Without those factors the covariance would be Σ₁ ⊗ … ⊗ Σ_N; with them it can
/// also be a strong low-rank part over a floor of noise.
class KronField : public GaussianModel {
 public:
  /// `whitening`, from 0 to 1, is how far the other axes are whitened when one is estimated.
  /// `grid` must outlive this.
  KronField(GapGrid& grid, std::vector<AxisBasis> axes, double whitening);

  void learn(const Field& grid, int sweep) override;
  void apply_precision(const Field& in, Field& out, Random* force) override;
  void precondition(const Field& in, Field& out) override;

  /// Of each coefficient.
  [[nodiscard]] const Field& precisions() const { return precisions_; }
  [[nodiscard]] const std::vector<AxisBasis>& axes() const { return axes_; }

 private:
  enum class Towards { coefficients, cells };

  /// `in` may be `out`.
  void transform(Towards towards, const Field& in, Field& out);
  /// Multiplies each coefficient by its axes' variances, raised to this power.
  void scale_by_axes(Field& coefficients, double power) const;
  /// Replaces each value by the mean of its block of bands.
  void average_over_blocks(Field& values) const;

  GapGrid& grid_;
  Shape shape_;
  std::vector<AxisBasis> axes_;
  double whitening_;
  Field precisions_;
  Field pinned_variances_;
  Field spare_;
};

}  // namespace tenfill
