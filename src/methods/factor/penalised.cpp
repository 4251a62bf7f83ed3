#include "methods/factor/penalised.hpp"

#include <cmath>

#include "methods/common/iterations.hpp"
#include "methods/factor/factor_model.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {

double Penalised::solve_axis(std::size_t axis, sparse::RowMove move) {
  const auto prior = [&](std::size_t row, float* precision, float* mean) {
    penalty.describe(axis, row, precision, mean);
    return 1.0F;
  };
  const auto errors = engine.solve(axis, {prior, move});
  return sum_over(errors.size(), [&](std::size_t i) { return errors[i].after; });
}

Step Penalised::solve(sparse::RowMove move) {
  double squares = 0;
  for (std::size_t n = 0; n < list.order(); ++n) squares = solve_axis(n, move);
  return report(squares);
}

Step Penalised::report(double squares) {
  settle_empty_rows(list, model);
  const double before = std::exchange(cost, squares / 2 + penalty.cost());
  // Float32 resolves no smaller cost, so changes far under this one are rounding.
  const double resolution = 1e-11 * static_cast<double>(list.count());
  const double unit = list.scale().unit;
  return {.cost = cost * unit * unit,
          .train_rmse = list.rmse(squares),
          .change = std::abs(before - cost) / (cost + resolution)};
}

Summary Penalised::run(const std::function<Step()>& iterate, const Stopping& stopping,
                       Monitor& monitor) const {
  Iterations iterations(monitor, stopping.iterations, stopping.tolerance);
  while (iterations.next(iterate(), model)) {
  }
  Summary summary{.shape = list.shape()};
  iterations.describe(summary);
  return summary;
}

std::unique_ptr<Model> Penalised::finish(std::string kind, Summary summary, Settings used) {
  // The penalty is about what the fit has taken out of the noise.
  const double noise = 2 * cost / static_cast<double>(list.count());
  auto fitted = std::make_unique<FactorModel>(std::move(kind), std::move(model), Variances(),
                                              habits_of(list, std::isfinite(noise) ? noise : 1));
  fitted->summary = std::move(summary);
  fitted->summary.settings = std::move(used);
  return fitted;
}

}  // namespace tenfill::factor
