#include "select/auto/auto.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/common/builder.hpp"
#include "problem/structure.hpp"
#include "select/auto/shortcuts.hpp"
#include "select/auto/story.hpp"
#include "select/folds/sample.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/stacked_model.hpp"
#include "select/validated_fit.hpp"

namespace tenfill {
namespace {

struct AutoOptions {
  std::optional<std::string> candidates;
};

/// Whether the best of a race is so good that the data may be exactly of low rank.
bool may_be_exact(const Race& race, const Profile& profile) {
  constexpr double kNearlyExact = 0.1;
  return profile.dense() && profile.matrix() &&
         std::ranges::any_of(race.entries(),
                             [](const Race::Entry& entry) { return entry.loss < kNearlyExact; });
}

/// Races on a part of a large grid, and keeps those entrants that earn their work on the whole.
/// Gives what became of all, and whether an exact answer is worth a look.
std::pair<std::vector<Candidate>, bool> shortlist(const Profile& profile, const Units& units,
                                                  const Policy& whole_policy,
                                                  std::vector<Entrant>& entrants,
                                                  const FitContext& outer) {
  const GridPart part = grid_part(profile.data, outer.unwanted, whole_policy.sample_cells);
  FitContext context = outer;
  context.unwanted = part.unwanted;
  const Profile sample(part.grid);
  Policy policy(sample, context.effort);
  policy.members = whole_policy.members * sample.cells / profile.cells;
  policy.trial = std::min(policy.trial, whole_policy.trial / 4);
  Race race(part.grid, units, entrants_for(sample, context.effort, entrants), policy, true,
            context);
  race.qualify(false);
  std::vector<std::string> names;
  for (const std::size_t e : race.running()) names.push_back(race.entries()[e].entrant.name());
  const auto is_out = [&](const Entrant& entrant) {
    return std::ranges::count(names, entrant.name()) == 0;
  };
  if (!std::ranges::all_of(entrants, is_out)) std::erase_if(entrants, is_out);
  return {candidates_of(race), may_be_exact(race, sample)};
}

/// The places among the running entries of those worth a fit to all cells, the weightiest first:
/// those with weight, and plain fills that know of spreads or floors.
std::vector<std::size_t> blended_fits(const Race& race, const HeldCells& held, const Units& units,
                                      bool for_new_data) {
  constexpr double kLeastShare = 0.01;
  const auto truth = standard_values(held.truth, Cells(held.cells), units);
  const CellKinds scheme = StackProblem{held.evidence, units, truth, held.gaps}.scheme();
  const auto kinds = kinds_of(held.evidence, units, scheme);
  const auto shares =
      fit_blend({held.evidence.predictions, truth, kinds, scheme, held.gaps}).weights.shares(kinds);
  const bool floors = std::ranges::any_of(held.evidence.quantities, [&](Index q) {
    return units.support(q) == Units::Support::floored;
  });
  std::vector<std::size_t> fits(shares.size());
  std::iota(fits.begin(), fits.end(), 0);
  std::ranges::stable_sort(fits, std::greater(), [&](std::size_t m) { return shares[m]; });
  const auto running = race.running();
  const std::size_t best = fits[0];
  const double work = race.entries()[running[best]].entrant.offer.work;
  std::erase_if(fits, [&](std::size_t m) {
    const Race::Entry& entry = race.entries()[running[m]];
    const bool portable = entry.entrant.method->fills_new_rows;
    const bool cheap = entry.plain() || 4 * entry.entrant.offer.work < work;
    const bool helps = floors || !held.evidence.spreads[m].empty() || portable;
    return m != best && shares[m] < kLeastShare / static_cast<double>(scheme.parents) &&
           !(cheap && helps) && !(for_new_data && portable);
  });
  return fits;
}

/// What fills new data: the members that can condition, and those that are plain and see no other
/// rows of a table than the new. Outside tables, the others are added, to be fitted again, for as
/// long as much is lost without them.
Ensemble portable_part(const Ensemble& whole, const HeldCells& held, double loss,
                       const std::vector<bool>& cheap, bool records, double widening) {
  std::vector<bool> taken;
  for (std::size_t m = 0; m < whole.members.size(); ++m)
    taken.push_back(whole.members[m].method->fills_new_rows || (!records && cheap[m]));
  if (records && std::ranges::count(taken, true) == 0) return whole;
  for (double largest_loss = 1.06;; largest_loss = 1.15) {
    std::vector<std::size_t> fits;
    std::vector<Member> members;
    for (std::size_t m = 0; m < taken.size(); ++m) {
      if (!taken[m]) continue;
      fits.push_back(m);
      members.push_back(whole.members[m]);
    }
    if (fits.size() == taken.size()) return whole;
    if (!fits.empty()) {
      Validation validation = validate(held.of_fits(fits), whole.units, Stack::Freedom::blend);
      validation.stack.widen(widening);
      if (records || validation.loss <= largest_loss * loss) {
        return {std::move(members), whole.units, std::move(validation.stack),
                std::move(validation.calibration), false};
      }
    }
    *std::ranges::find(taken, false) = true;
  }
}

std::unique_ptr<Model> blend(Race& race, const Profile& profile, const Units& units, bool sampled,
                             const FitContext& context) {
  const Observations& data = profile.data;
  HeldCells held = race.held_cells();
  const auto fits = blended_fits(race, held, units, context.for_new_data);
  held = held.of_fits(fits);
  Validation validation = validate(held, units, Stack::Freedom::blend);
  if (!validation.finds_structure) validation = validate(held, units, Stack::Freedom::mean);
  std::vector<std::size_t> entries;
  std::vector<bool> cheap;
  for (const std::size_t m : fits) {
    entries.push_back(race.running()[m]);
    cheap.push_back(race.entries()[entries.back()].plain());
  }
  std::vector<Candidate> candidates = candidates_of(race);
  const auto shares = validation.stack.shares(held.evidence, units);
  for (std::size_t m = 0; m < entries.size(); ++m) {
    candidates[entries[m]].weight = shares[m];
    if (shares[m] > 0) candidates[entries[m]].outcome = "chosen";
  }
  std::vector<std::shared_ptr<const Model>> judged;
  for (const std::size_t e : entries) judged.push_back(race.entries()[e].fits[0]);
  Ensemble whole(race.final_fits(entries, data), units, validation.stack, validation.calibration,
                 false);
  // Where a fold hides long gaps, or more cells of the same record, its fits have good reason for
  // some of their doubt.
  const bool records = profile.ordered == 0 && data.schema().axis && data.order() == 2;
  const double unearned = profile.dense() ? whole.unearned_confidence(judged, data) : 1;
  const double widening = records || race.gap_maker().shaped() ? std::sqrt(unearned) : unearned;
  judged.clear();
  whole.stack.widen(widening);
  context.monitor.progress("blending", 1);
  StackedModel::Posteriors posteriors;
  for (const Member& member : whole.members) posteriors.push_back(member.model);

  std::unique_ptr<Model> model;
  if (profile.dense()) {
    const auto learn = [whole, held = std::move(held), loss = validation.loss, cheap, records,
                        widening, blends = validation.finds_structure] {
      return blends ? portable_part(whole, held, loss, cheap, records, widening) : whole;
    };
    auto settled = SettledModel::of(data, whole, posteriors,
                                    std::async(std::launch::deferred, learn), context);
    validation.describe(settled->summary, settled->gap_spreads());
    model = std::move(settled);
  } else {
    // The counts of a sample's rows are not those of all the data, so they are no clue.
    model = std::make_unique<StackedModel>(
        std::move(posteriors), units,
        sampled ? IndexStatistics() : IndexStatistics(data, units.standard(data)), validation.stack,
        validation.calibration, false);
    validation.describe(model->summary);
  }
  Summary& summary = model->summary;
  summary.history = whole.members[0].model->summary.history;
  summary.iterations = whole.members[0].model->summary.iterations;
  summary.stopped = "the search ended";
  summary.notes = {what_was_chosen(validation, candidates)};
  summary.candidates = std::move(candidates);
  for (const Member& member : whole.members) {
    // They say what their parameters give away, which matters once they are saved.
    for (const std::string& note : member.model->summary.notes) {
      const std::string line = "With " + member.method->name + ", " + note + ".";
      if (context.for_new_data && member.method->fills_new_rows &&
          std::ranges::count(summary.notes, line) == 0)
        summary.notes.push_back(line);
    }
  }
  if (!validation.finds_structure)
    summary.warnings.emplace_back("nothing predicts the gaps, so they hold only the mean");
  return model;
}

std::unique_ptr<Model> fit_auto(const Observations& given, const AutoOptions& options,
                                const FitContext& outer) {
  const Profile profile(given.storage() == Storage::dense ? with_structure(given) : given);
  const Observations& data = profile.data;
  FitContext context = outer;
  if (!profile.dense()) context.unwanted = {};
  if (data.count() < kLeastToValidate) return fit_safely(data, context);
  const Units units(data);
  const Observations sample = search_sample(data, {}, context);
  const bool sampled = sample.count() < data.count();
  const Profile raced = sampled ? Profile(sample) : profile;
  const Policy policy(raced, context.effort);
  std::vector<Entrant> entrants = entrants_for(raced, context.effort);
  if (options.candidates) entrants = named_in(*options.candidates, std::move(entrants));
  const bool large =
      profile.dense() && profile.cells > 2 * policy.sample_cells && !options.candidates;
  std::vector<Candidate> earlier;
  bool exact = false;
  if (large) std::tie(earlier, exact) = shortlist(profile, units, policy, entrants, context);

  Race race(sample, units, std::move(entrants), policy, !sampled, context);
  if (!large) race.qualify(options.candidates.has_value());
  if (exact || (!options.candidates && may_be_exact(race, profile))) {
    if (auto model = fit_if_exact(data, units, 4 * policy.trial, context)) return model;
  }
  if (large) race.qualify(true);
  race.finish();
  auto model = blend(race, profile, units, sampled, context);

  Summary& summary = model->summary;
  for (Candidate& candidate : earlier) {
    if (std::ranges::count(summary.candidates, candidate.name, &Candidate::name) == 0)
      summary.candidates.push_back(std::move(candidate));
  }
  summary.notes.insert(
      summary.notes.begin(),
      {what_was_found(data), what_was_tried(summary.candidates, summary.held_out.truth.size(),
                                            race.gap_maker().shaped())});
  std::erase(summary.notes, "");
  if (sampled) summary.notes.push_back(sample_note(sample.count()));
  std::ranges::move(unvalidated_warnings(data, race.gap_maker()),
                    std::back_inserter(summary.warnings));
  return model;
}

}  // namespace

Method auto_method() {
  return MethodBuilder<AutoOptions>(
             {.name = "auto",
              .about = "Tries the methods that suit the data on held-out copies of its gaps, "
                       "blends the best and says how wrong the fill may be.",
              .source = "Ours.",
              .fills_new_rows = true,
              .composite = true},
             fit_auto)
      .setting("candidates", &AutoOptions::candidates,
               "Blend just these and the plain fills, named as in an earlier summary, with commas "
               "between.")
      .build();
}

}  // namespace tenfill
