#pragma once

#include "kernels/field/conjugate_gradients.hpp"
#include "methods/gaussian/working_grid.hpp"

namespace tenfill {

/// A Gaussian model of a grid that can be estimated from a whole grid.
class GaussianModel {
 public:
  virtual ~GaussianModel() = default;

  /// `sweep` counts from 0; at 0 the gaps hold the start, and later a draw.
  virtual void learn(const Field& grid, int sweep) = 0;
  virtual void apply_precision(const Field& in, Field& out) = 0;
  /// Approximates the inverse of the precision among the gaps, and gives 0 elsewhere.
  virtual void apply_preconditioner(const Field& in, Field& out) = 0;
  /// Noise whose covariance is the precision.
  virtual void draw_force(int sweep, Field& out) = 0;
};

struct SweepOptions {
  int iterations;
  /// Conjugate-gradient steps in each solve.
  int steps;
};

/// Alternates between estimating the model and drawing the gaps given the observed cells, and
/// averages the gaps' conditional means over the later sweeps. `restore` gives a field in the
/// data's shape and units.
[[nodiscard]] std::unique_ptr<Model> fit_by_sweeps(
    GaussianModel& gaussian, Field start, const SweepOptions& options, const Shape& shape,
    const std::function<Values(const Field&)>& restore, Monitor& monitor);

}  // namespace tenfill
