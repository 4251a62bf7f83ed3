#include "select/validated_fit.hpp"

#include <fmt/format.h>

#include "core/wording.hpp"
#include "select/folds/sample.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/stacked_model.hpp"
#include "select/tune.hpp"

namespace tenfill {
namespace {

/// What held-out cells said of a method. The split itself is let go before the final fit.
struct Rehearsal {
  Settings settings;
  Summary summary;
  std::optional<std::string> overfit;
  Units units;
  IndexStatistics statistics;
  Validation validation;
};

/// Whether the method's answer is a whole grid, and not a formula to ask cells of.
bool settles(const Method& method, const Observations& data) {
  return method.storage == Storage::dense && data.storage() == Storage::dense;
}

Rehearsal rehearse(const Method& method, const Observations& sample, bool whole,
                   const Settings& given, const FitContext& context) {
  // A small table holds out more, or its errors would say little.
  const std::size_t count =
      std::max(held_out_count(sample.count()), std::min<std::size_t>(sample.count() / 5, 300));
  const Split split = HoldOuts(sample, context).next(count);
  Tuning tuning = tune(method, split, given, context);
  const Units units(sample);
  // The counts of a sample's rows are not those of all the data, so they are no clue.
  const auto statistics_of = [&](const Observations& data) {
    return whole && !settles(method, data) ? IndexStatistics(data, units.standard(data))
                                           : IndexStatistics();
  };
  HeldCells held;
  held.add(split, {{prediction_of(*tuning.model, split.cells)},
                   settles(method, sample) ? Surroundings(split.train, units).clues(split.cells)
                                           : statistics_of(split.train).clues(split.cells),
                   split.cells,
                   units});
  return {
      std::move(tuning.settings), std::move(tuning.model->summary),           tuning.overfit, units,
      statistics_of(sample),      validate(held, units, Stack::Freedom::none)};
}

void add_rehearsal(const Rehearsal& rehearsal, const Settings& given, bool whole,
                   Summary& summary) {
  const Summary& trial = rehearsal.summary;
  // Settings can overfit a thin sample and still suit all the data.
  const bool may_overfit =
      whole || summary.history.empty() || trial.history.empty() ||
      2 * summary.history.back().train_rmse < trial.history.back().validation_rmse;
  summary.history = trial.history;
  summary.best_iteration = trial.best_iteration;
  summary.candidates = trial.candidates;
  const bool stop_was_chosen =
      rehearsal.settings.contains("iterations") && !given.contains("iterations");
  if (stop_was_chosen) {
    summary.converged = trial.converged;
    summary.stopped = trial.stopped;
  }
  if (may_overfit && rehearsal.overfit) summary.warnings.push_back(*rehearsal.overfit);
}

}  // namespace

std::unique_ptr<Model> validated_fit(const Method& method, const Observations& data,
                                     const Settings& given, const FitContext& context,
                                     std::optional<bool> validate) {
  std::size_t count = data.count();
  context.cluster->add_up({&count, 1});
  if (method.composite || !validate.value_or(method.stops_early || method.search)) {
    return method.fit(data, given, context);
  }
  if (count < kLeastToValidate) {
    auto model = method.fit(data, given, context);
    model->summary.notes.push_back(
        "There are too few cells to hold any out, so there is no estimate of the error.");
    return model;
  }
  std::size_t sampled = 0;
  const Rehearsal rehearsal = [&] {
    const Observations sample = search_sample(data, given, context);
    sampled = sample.count();
    return rehearse(method, sample, sampled == count, given, context);
  }();
  const std::shared_ptr<const Model> fitted = method.fit(data, rehearsal.settings, context);
  const Validation& validation = rehearsal.validation;
  StackedModel::Posteriors posteriors{fitted};
  std::unique_ptr<Model> model;
  Moments gap_spreads;
  if (settles(method, data)) {
    const auto learned = ready({{{fitted, &method, rehearsal.settings}},
                                rehearsal.units,
                                validation.stack,
                                validation.calibration,
                                true});
    auto settled =
        SettledModel::of({data, learned.get().units}, learned.get(), posteriors, learned, context);
    gap_spreads = settled->gap_spreads();
    model = std::move(settled);
  } else {
    model =
        std::make_unique<StackedModel>(std::move(posteriors), rehearsal.units, rehearsal.statistics,
                                       validation.stack, validation.calibration, true);
  }
  model->summary = fitted->summary;
  validation.describe(model->summary, gap_spreads);
  add_rehearsal(rehearsal, given, sampled == count, model->summary);
  if (sampled < count) model->summary.notes.push_back(sample_note(sampled));
  return model;
}

std::string sample_note(std::size_t sampled) {
  return fmt::format("The expected error is from a sample of {}, so it errs on the high side.",
                     counted(sampled, "observation"));
}

}  // namespace tenfill
