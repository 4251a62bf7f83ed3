#include "select/validated_fit.hpp"

#include <fmt/format.h>

#include "core/wording.hpp"
#include "select/folds/sample.hpp"
#include "select/overfit.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/stacked_model.hpp"

namespace tenfill {
namespace {

/// What held-out cells said of a method. The race itself is let go before the final fit.
struct Rehearsal {
  Settings settings;
  std::vector<Candidate> rivals;
  LearningCurve curve;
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
  const Units units(sample);
  // The counts of a sample's rows are not those of all the data, so they are no clue.
  const Race::Noted noted = settles(method, sample) ? Race::Noted::surroundings
                            : whole                 ? Race::Noted::slices
                                                    : Race::Noted::nothing;
  const Offer offer{.name = method.name, .settings = given, .tuned = true};
  Race race(sample, units, {{.method = &method, .offer = offer, .named = true}},
            Policy(sample.count()), noted, context);
  race.qualify(true);
  const Race::Entry& entry = race.entries()[0];
  return {entry.entrant.offer.settings,
          entry.rivals,
          entry.curve,
          overfit_warning(race, given),
          units,
          noted == Race::Noted::slices ? IndexStatistics(sample, units.standard(sample))
                                       : IndexStatistics(),
          validate(race.held_cells(), units, Stack::Freedom::none)};
}

void add_rehearsal(const Rehearsal& rehearsal, const Settings& given, bool whole,
                   Summary& summary) {
  const LearningCurve& curve = rehearsal.curve;
  // Settings can overfit a thin sample and still suit all the data.
  const bool may_overfit =
      whole || summary.history.empty() || curve.history.empty() ||
      2 * summary.history.back().train_rmse < curve.history.back().validation_rmse;
  summary.history = curve.history;
  summary.best_iteration = curve.best_iteration;
  summary.candidates = rehearsal.rivals;
  if (rehearsal.settings.contains("iterations") && !given.contains("iterations")) {
    summary.converged = true;
    summary.stopped = "the validation error stopped falling";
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
