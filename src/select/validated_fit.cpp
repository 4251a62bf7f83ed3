#include "select/validated_fit.hpp"

#include "select/metrics.hpp"
#include "select/tune.hpp"

namespace tenfill {

std::unique_ptr<Model> validated_fit(const Method& method, const Observations& data,
                                     const Settings& given, const FitContext& context,
                                     std::optional<bool> validate) {
  if (!validate.value_or(method.stops_early || method.search) || data.count() < 50) {
    return method.fit(data, given, context);
  }
  const Split split = hold_out(data, 0.1, context.seed);
  const Tuning tuning = tune(method, split, given, context);
  auto model = method.fit(data, tuning.settings, context);
  Summary& summary = model->summary;
  const Summary& trial = tuning.model->summary;
  summary.held_out = {split.cells, split.truth, tuning.model->predict(split.cells)};
  summary.expected = errors_of(summary.held_out.predicted, split.truth);
  summary.history = trial.history;
  summary.best_iteration = trial.best_iteration;
  summary.candidates = trial.candidates;
  summary.warnings = trial.warnings;
  return model;
}

}  // namespace tenfill
