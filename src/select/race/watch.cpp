#include "select/race/watch.hpp"

#include <algorithm>
#include <cmath>

#include "select/metrics.hpp"

namespace tenfill {

void Watch::progress(std::string_view /*stage*/, double done) {
  outer_.progress("trying on held-out cells", done);
}

bool Watch::inspect(Step& step, const Predictor& current) {
  constexpr double kGain = 3e-4;
  constexpr int kLeastPatience = 8;
  const double error = errors_of(current.predict(cells_), truth_).rmse;
  step.validation_rmse = error;
  if (error < seen_.least) {
    seen_.least = error;
    seen_.best_iteration = step.iteration;
  }
  if (error < mark_ * (1 - kGain)) {
    mark_ = error;
    marked_at_ = step.iteration;
  }
  seen_.cut_short =
      !patient_ && step.iteration >= marked_at_ + std::max(kLeastPatience, marked_at_ / 4);
  return !seen_.cut_short;
}

LearningCurve Watch::curve(const Model& model) const {
  LearningCurve curve = seen_;
  curve.history = model.summary.history;
  curve.last = errors_of(model.predict(cells_), truth_).rmse;
  curve.least = std::fmin(curve.least, curve.last);
  return curve;
}

}  // namespace tenfill
