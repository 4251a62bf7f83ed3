#pragma once

#include "core/random.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/gaussian/gap_grid.hpp"
#include "tenfill/context.hpp"

namespace tenfill {

/// A Gaussian model of a grid that can be estimated from a whole grid.
class GaussianModel {
 public:
  virtual ~GaussianModel() = default;

  /// `sweep` counts from 0; at 0 the gaps hold the start, and later a draw.
  virtual void learn(const Floats& grid, int sweep) = 0;
  /// The precision times `in`. With `force`, plus noise whose covariance is the precision. Only the
  /// gaps of `out` are read.
  virtual void apply_precision(const Floats& in, Floats& out, Random* force) = 0;
  /// Approximates the inverse of the precision among the gaps. These have a number for each gap.
  virtual void precondition(const Floats& in, Floats& out) = 0;
};

/// Moves the gaps towards their conditional mean, or with `force` towards a conditional draw.
class GapSolver {
 public:
  /// All three must outlive this.
  GapSolver(GaussianModel& gaussian, GapGrid& grid, const Monitor& monitor)
      : gaussian_(gaussian), grid_(grid), monitor_(monitor) {}

  void solve(Floats& fill, Random* force, int steps, double tolerance) const;

 private:
  GaussianModel& gaussian_;
  GapGrid& grid_;
  const Monitor& monitor_;
};

/// The sweeps from `first` up to `end`, of which every second one from `averaged` on makes the
/// fill.
struct Sweeps {
  int first = 0;
  int averaged = 0;
  int end = 1;
  /// The most conjugate-gradient steps for a draw. A mean may take several times as many.
  int steps = 1;
  /// The residuals that are small enough, as shares of the gaps' own scatter.
  double draw_tolerance = 0;
  double mean_tolerance = 0;
  std::uint64_t seed = 0;
  /// Whether a later fit may go on from them.
  bool may_resume = false;

  [[nodiscard]] int first_mean() const { return averaged + (end - averaged + 1) % 2; }
};

/// Where a chain of sweeps stands, with a number for each gap.
struct Chain {
  /// At the grid's present fill.
  explicit Chain(const GapGrid& grid) : draw(grid.gather(grid.values())), average(draw) {}

  Floats draw;
  Floats average;
};

/// Alternates between estimating the model and drawing the gaps given the observed cells, and
/// averages the gaps' conditional means over the later sweeps. `restore` gives a whole grid in the
/// data's `shape` and units, for the monitor; one that asks for no cells needs neither. Returns the
/// iterations' part of a summary.
Summary run_sweeps(GaussianModel& gaussian, GapGrid& grid, const Sweeps& sweeps, Chain& chain,
                   const Shape& shape, const std::function<Values(const Field&)>& restore,
                   Monitor& monitor);

/// A model that a later fit can go on from.
class SweptModel : public GridModel {
 public:
  using GridModel::GridModel;

  /// Takes over what run_sweeps gave. The draw is asked for only where a later fit may go on.
  void keep(Summary iterations, const Sweeps& sweeps, const std::function<Values()>& draw);

  /// The last draw, as a whole grid in the data's units. It is no part of the state.
  Values last_draw;
  int sweeps_done = 0;
};

/// FitContext::resume, where it is of this type and has a draw for this shape.
template <class Swept>
[[nodiscard]] const Swept* resumed_model(const FitContext& context, const Shape& shape) {
  const auto* model = dynamic_cast<const Swept*>(context.resume);
  return model != nullptr && model->shape() == shape && !model->last_draw.empty() ? model : nullptr;
}

/// This context's share of `iterations`, after those of `resumed`, which may be null. The later
/// half of all the sweeps is averaged, as far as this fit makes them.
[[nodiscard]] Sweeps planned_sweeps(int iterations, int steps, const SweptModel* resumed,
                                    const FitContext& context);

}  // namespace tenfill
