#include "methods/gaussian/stochastic_em.hpp"

#include "methods/common/grid_model.hpp"
#include "methods/common/iterations.hpp"

namespace tenfill {

std::unique_ptr<Model> fit_by_sweeps(GaussianModel& gaussian, Field start,
                                     const SweepOptions& options, const Shape& shape,
                                     const std::function<Values(const Field&)>& restore,
                                     Monitor& monitor) {
  ConjugateGradients solver(
      start.size(),
      [&](const Field& in, Field& out) {
        monitor.poll();
        gaussian.apply_precision(in, out);
      },
      [&](const Field& in, Field& out) { gaussian.apply_preconditioner(in, out); });
  Field draw = start;
  Field mean = start;
  Field average = std::move(start);
  Field force(draw.size());
  const GridSoFar so_far(shape, [&] { return restore(average); });
  const int burn_in = options.iterations / 2;
  Iterations run(monitor, options.iterations);
  do {
    const int sweep = run.done();
    gaussian.learn(draw, sweep);
    if (sweep >= burn_in) {
      solver.solve(mean, {}, sweep == burn_in ? 2 * options.steps : options.steps);
      const float share = 1 / static_cast<float>(sweep - burn_in + 1);
      for_each_cell(mean.size(), [share, to = average.data(), from = mean.data()](std::size_t k) {
        to[k] += share * (from[k] - to[k]);
      });
    }
    if (sweep + 1 < options.iterations) {
      gaussian.draw_force(sweep, force);
      solver.solve(draw, force, options.steps);
    }
  } while (run.next({}, so_far));
  auto model = std::make_unique<GridModel>(shape, restore(average));
  run.describe(model->summary);
  return model;
}

}  // namespace tenfill
