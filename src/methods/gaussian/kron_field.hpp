#pragma once

#include "methods/gaussian/axis_basis.hpp"
#include "methods/gaussian/stochastic_em.hpp"

namespace tenfill {

struct KronLearning {
  /// From 0 to 1: how far the other axes are whitened when one is estimated.
  double whitening = 0.75;
  /// How firmly the preconditioner takes the gaps to be held, where 1 is for scattered ones.
  double pinning = 0.3;
  /// Above 0, the innovations have Student's tails of this many degrees of freedom.
  double tails = 0;
};

/// A Gaussian over a grid that is diagonal in the Kronecker product of one basis for each axis.
///
/// The variance of a coefficient is the product of its axes' variances, times a free factor for its
/// band of each axis. Without those factors the covariance would be Σ₁ ⊗ … ⊗ Σ_N; with them it can
/// also be a strong low-rank part over a floor of noise. With tails, the precision Q becomes
/// Q^½·diag(weights)·Q^½, so that wild spells count for less.
class KronField : public GaussianModel {
 public:
  /// `grid` must outlive this.
  KronField(GapGrid& grid, std::vector<AxisBasis> axes, KronLearning learning);

  void learn(const Floats& grid, int sweep) override;
  void apply_precision(const Floats& in, Floats& out, Random* force) override;
  void precondition(const Floats& in, Floats& out) override;

  /// Of each coefficient, without tails.
  [[nodiscard]] const Floats& precisions() const { return precisions_; }
  [[nodiscard]] const std::vector<AxisBasis>& axes() const { return axes_; }

 private:
  using Towards = ops::Towards;

  /// `in` may be `out`.
  void transform(Towards towards, const Floats& in, Floats& out);
  /// From cells to cells.
  void scale_coefficients(const Floats& factors, const Floats& in, Floats& out);
  /// Sets the weights, and `calm` to the coefficients of the grid with its wild spells damped.
  void weigh_cells(const Floats& grid, Floats& calm);
  /// Multiplies each coefficient by its axes' variances, raised to this power.
  void scale_by_axes(Floats& coefficients, double power) const;
  /// Replaces each value by the mean of its block of bands.
  void average_over_blocks(Floats& values) const;

  GapGrid& grid_;
  Shape shape_;
  std::vector<AxisBasis> axes_;
  KronLearning learning_;
  /// Empty until it has learned.
  Floats precisions_;
  /// What the preconditioner adds to each.
  double pin_ = 0;
  Floats& work_;
  Floats spare_;
  /// Of each cell's innovation, with a mean of 1. Once there are any, `precisions_` holds roots.
  Floats weights_;
};

}  // namespace tenfill
