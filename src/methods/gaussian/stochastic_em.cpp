#include "methods/gaussian/stochastic_em.hpp"

#include <algorithm>
#include <cmath>

#include "methods/common/iterations.hpp"
#include "methods/gaussian/working_grid.hpp"

namespace tenfill {

void GapSolver::solve(Floats& fill, Random* force, int steps, double tolerance) const {
  const auto precision = [&](Random* noise) {
    return [this, noise](const Floats& x, Floats& y) { gaussian_.apply_precision(x, y, noise); };
  };
  // Its vectors are freed in between, when learning needs the memory.
  ConjugateGradients solver(
      grid_.device(), fill.size(),
      [&](const Floats& in, Floats& out) {
        monitor_.poll();
        grid_.map_gaps(precision(nullptr), in, out);
      },
      [&](const Floats& in, Floats& out) { gaussian_.precondition(in, out); });
  grid_.map_whole(precision(force), fill, solver.residual());
  solver.iterate(
      fill, {.steps = steps, .residual = tolerance * tolerance * static_cast<double>(fill.size())});
}

Summary run_sweeps(GaussianModel& gaussian, GapGrid& grid, const Sweeps& sweeps, Chain& chain,
                   const Shape& shape, const std::function<Values(const Field&)>& restore,
                   Monitor& monitor) {
  const GapSolver solver(gaussian, grid, monitor);
  Floats mean = chain.average;
  const GridSoFar so_far(shape, [&] { return grid.with(chain.average).read(restore); });
  Iterations run(monitor, sweeps.end - sweeps.first);
  do {
    const int sweep = sweeps.first + run.done();
    gaussian.learn(grid.with(chain.draw), sweep);
    // The means of successive sweeps are much alike, and cost more than the draws.
    if (const int since = sweep - sweeps.first_mean(); since >= 0 && since % 2 == 0) {
      const int count = since / 2;
      solver.solve(mean, nullptr, (count == 0 ? 5 : 3) * sweeps.steps, sweeps.mean_tolerance);
      ops::combine(chain.average, count / (count + 1.0), 1 / (count + 1.0), mean);
    }
    Random force(sweeps.seed, sweep);
    if (sweep + 1 < sweeps.end)
      solver.solve(chain.draw, &force, sweeps.steps, sweeps.draw_tolerance);
  } while (run.next({}, so_far));
  grid.release();
  Summary summary;
  run.describe(summary);
  return summary;
}

void SweptModel::keep(Summary iterations, const Sweeps& sweeps,
                      const std::function<Values()>& draw) {
  summary = std::move(iterations);
  summary.shape = shape();
  sweeps_done = sweeps.end;
  if (sweeps.may_resume) last_draw = draw();
}

Sweeps planned_sweeps(int iterations, int steps, const SweptModel* resumed,
                      const FitContext& context) {
  // The last sweep of a fit makes no draw, so the next fit begins by making it again.
  const int first = resumed != nullptr ? resumed->sweeps_done - 1 : 0;
  const int count = static_cast<int>(std::lround(context.share * iterations));
  const int end = first + std::max(count, std::min(iterations, 2));
  return {.first = first,
          .averaged = std::max(first, end / 2),
          .end = end,
          .steps = steps,
          .seed = context.seed,
          .may_resume = context.may_resume};
}

}  // namespace tenfill
