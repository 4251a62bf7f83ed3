#include "select/auto/blending.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "problem/structure.hpp"
#include "select/auto/story.hpp"
#include "select/stack/carry_over.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/stacked_model.hpp"

namespace tenfill {
namespace {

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
struct PortablePart {
  [[nodiscard]] Ensemble operator()() const {
    std::vector<bool> taken;
    for (std::size_t m = 0; m < whole.members.size(); ++m)
      taken.push_back(whole.members[m].method->fills_new_rows || (!records && plain[m]));
    if (records && std::ranges::count(taken, true) == 0) return whole;
    double allowed = Policy::kLossWithoutRefits;
    for (; std::ranges::count(taken, false) > 0; *std::ranges::find(taken, false) = true) {
      if (auto part = of(taken, records ? HUGE_VAL : allowed * loss)) return *std::move(part);
      allowed = Policy::kLossWithRefits;
    }
    return whole;
  }

  /// The blend of these members, unless it loses more than this.
  [[nodiscard]] std::optional<Ensemble> of(const std::vector<bool>& taken, double most) const {
    std::vector<std::size_t> fits;
    std::vector<Member> members;
    for (std::size_t m = 0; m < taken.size(); ++m) {
      if (!taken[m]) continue;
      fits.push_back(m);
      members.push_back(whole.members[m]);
    }
    if (fits.empty()) return {};
    Validation validation = validate(held.of_fits(fits), whole.units, Stack::Freedom::blend);
    if (validation.loss > most) return {};
    carry_over.apply(validation.stack, validation.calibration);
    return Ensemble(std::move(members), whole.units, std::move(validation.stack),
                    std::move(validation.calibration), false);
  }

  Ensemble whole;
  HeldCells held;
  /// Of the whole.
  double loss;
  std::vector<bool> plain;
  bool records;
  CarryOver carry_over;
};

/// Members say what their parameters give away, which matters once they are saved.
void add_members_notes(const Ensemble& ensemble, std::vector<std::string>& notes) {
  for (const Member& member : ensemble.members) {
    for (const std::string& note : member.model->summary.notes) {
      const std::string line = "With " + member.method->name + ", " + note + ".";
      if (member.method->fills_new_rows && std::ranges::count(notes, line) == 0)
        notes.push_back(line);
    }
  }
}

}  // namespace

std::unique_ptr<Model> blended_model(Race& race, const Profile& profile, const Units& units,
                                     bool sampled, const FitContext& context) {
  const Observations& data = profile.data;
  HeldCells held = race.held_cells();
  const auto fits = blended_fits(race, held, units, context.for_new_data);
  held = held.of_fits(fits);
  Validation validation = validate(held, units, Stack::Freedom::blend);
  // A few long gaps may not show what the likeness of neighbours does.
  validation.finds_structure =
      validation.finds_structure || (profile.time && Variogram(data, *profile.time).next() < 0.5);
  if (!validation.finds_structure) validation = validate(held, units, Stack::Freedom::mean);
  std::vector<std::size_t> entries;
  std::vector<bool> plain;
  for (const std::size_t m : fits) {
    entries.push_back(race.running()[m]);
    plain.push_back(race.entries()[entries.back()].plain());
  }
  std::vector<Candidate> candidates = candidates_of(race);
  const auto shares = validation.stack.shares(held.evidence, units);
  for (std::size_t m = 0; m < entries.size(); ++m) {
    candidates[entries[m]].weight = shares[m];
    if (shares[m] > 0) candidates[entries[m]].outcome = "chosen";
  }
  std::vector<std::shared_ptr<const Model>> judged;
  for (const std::size_t e : entries) judged.push_back(race.entries()[e].fits[0]);
  const bool went_on = race.scattered();
  Ensemble whole(race.final_fits(entries, data), units, validation.stack, validation.calibration,
                 false);
  context.monitor.progress("blending", 1);
  StackedModel::Posteriors posteriors;
  for (const Member& member : whole.members) posteriors.push_back(member.model);

  std::unique_ptr<Model> model;
  if (profile.dense()) {
    const Surroundings surroundings(data, units);
    const CarryOver carry_over(whole, std::exchange(judged, {}), surroundings, went_on);
    carry_over.apply(whole.stack, whole.calibration);
    const auto learned = validation.finds_structure
                             ? std::async(std::launch::deferred,
                                          PortablePart{whole, std::move(held), validation.loss,
                                                       plain, is_record_table(data), carry_over})
                                   .share()
                             : ready(whole);
    auto settled = SettledModel::of(surroundings, whole, posteriors, learned, context);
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
  if (context.for_new_data) add_members_notes(whole, summary.notes);
  if (!validation.finds_structure)
    summary.warnings.emplace_back("nothing predicts the gaps, so they hold only the mean");
  return model;
}

}  // namespace tenfill
