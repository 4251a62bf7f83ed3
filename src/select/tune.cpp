#include "select/tune.hpp"

#include "select/overfit.hpp"
#include "select/search.hpp"

namespace tenfill {
namespace {

/// Whether the user has said how long the fit is to run.
bool fixes_length(const Settings& given) {
  const auto tolerance = given.find("tolerance");
  return given.contains("iterations") ||
         (tolerance != given.end() && to_text(tolerance->second) == "0");
}

/// Sets the refit to stop where the trial's validation error was least, and takes the model back
/// to that point if it has since got worse.
void stop_at_best(Tuning& tuning, double worsening, const TrialRunner& runner, Effort effort) {
  constexpr double kNegligible = 2e-3;
  Summary summary = tuning.model->summary;
  tuning.settings["iterations"] = std::int64_t{summary.best_iteration};
  tuning.settings.emplace("tolerance", 0.0);
  if (worsening > kNegligible) tuning.model = runner.run(tuning.settings, true, effort).model;
  summary.converged = true;
  summary.stopped = "the validation error stopped falling";
  // Among them is the one about running out of iterations, which no longer holds.
  summary.warnings.clear();
  tuning.model->summary = std::move(summary);
}

}  // namespace

Tuning tune(const Method& method, const Split& split, const Settings& given,
            const FitContext& context) {
  const TrialRunner runner(method, split, context);
  const bool may_stop = method.stops_early && !fixes_length(given);
  Search search(method, split, given, context);
  Trial trial;
  if (search.has_choice()) trial = search.run(runner);
  if (!trial.model || (trial.cut_short && !may_stop)) {
    trial = runner.run(search.settings(), !may_stop, context.effort);
  }
  const auto warning = overfit_warning(method, given, trial, runner);

  const double worsening = trial.errors.rmse / trial.least - 1;
  const bool peaked = trial.cut_short || worsening > 5e-4;
  Tuning tuning{search.settings(), std::move(trial.model), warning};
  if (may_stop && peaked && tuning.model->summary.best_iteration > 0) {
    stop_at_best(tuning, worsening, runner, context.effort);
  }
  tuning.model->summary.candidates = search.candidates();
  return tuning;
}

}  // namespace tenfill
