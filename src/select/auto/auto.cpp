#include "select/auto/auto.hpp"

#include <algorithm>
#include <utility>

#include "methods/common/builder.hpp"
#include "problem/structure.hpp"
#include "select/auto/blending.hpp"
#include "select/auto/shortcuts.hpp"
#include "select/auto/story.hpp"
#include "select/folds/sample.hpp"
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

/// What races on parts of a large grid have found.
struct Shortlist {
  /// What became of each entrant in the last race that it ran.
  std::vector<Candidate> candidates;
  /// Whether an exact answer is worth a look.
  bool exact = false;
};

void add_others(std::vector<Candidate>& candidates, std::vector<Candidate> earlier) {
  for (Candidate& candidate : earlier) {
    if (std::ranges::count(candidates, candidate.name, &Candidate::name) == 0)
      candidates.push_back(std::move(candidate));
  }
}

double work_of(const std::vector<Entrant>& entrants) {
  double work = 0;
  for (const Entrant& entrant : entrants) work += entrant.offer.work;
  return work;
}

/// Races on a part of a large grid, and keeps those entrants that earn their work on the whole. A
/// small part may flatter some, so several that are left race again on a larger one.
Shortlist shortlist(const Profile& profile, const Units& units, const Policy& whole_policy,
                    std::vector<Entrant>& entrants, const FitContext& outer) {
  Shortlist found;
  const auto race_on = [&](double cells, bool again) {
    const GridPart part = grid_part(profile.data, outer.unwanted, cells);
    FitContext context = outer;
    context.unwanted = part.unwanted;
    const Profile sample(part.grid);
    Policy policy(sample, context.effort);
    policy.spare_fit = whole_policy.spare_fit;
    policy.trial = std::min(policy.trial, whole_policy.trial / 4);
    if (again) policy.caution = Policy::kLastCaution;
    auto own = on_sample(entrants, sample, sample.cells / profile.cells, context.effort);
    if (again && work_of(own) > 2 * Policy::kSecondPart * work_of(entrants)) return;
    Race race(part.grid, units, std::move(own), policy, Race::Noted::surroundings, context);
    race.qualify(again);
    if (again) race.keep_the_useful();
    std::vector<std::string> names;
    for (const std::size_t e : race.running()) names.push_back(race.entries()[e].entrant.name());
    const auto is_out = [&](const Entrant& entrant) {
      return std::ranges::count(names, entrant.name()) == 0;
    };
    if (!std::ranges::all_of(entrants, is_out)) std::erase_if(entrants, is_out);
    add_others(found.candidates, std::exchange(found.candidates, candidates_of(race)));
    found.exact = may_be_exact(race, sample);
  };
  race_on(whole_policy.sample_cells, false);
  const auto costly = std::ranges::count_if(
      entrants, [](const Entrant& entrant) { return entrant.offer.tier != Offer::Tier::plain; });
  const double larger = Policy::kSecondPart * profile.cells;
  if (costly > 2 && larger > 4 * whole_policy.sample_cells) race_on(larger, true);
  return found;
}

/// A grid with its structure. A sparse matrix in no order is searched as a list: a part of it has
/// too few values to rank the methods, and those for grids spend their time on its gaps.
Observations as_searched(const Observations& given) {
  if (given.storage() == Storage::list) return given;
  const Observations grid = with_structure(given);
  const bool listed = is_sparse_matrix(grid) && is_unordered_matrix(grid) && !grid.schema().axis;
  return listed ? grid.to(Storage::list) : grid;
}

std::unique_ptr<Model> fit_auto(const Observations& given, const AutoOptions& options,
                                const FitContext& outer) {
  const Profile profile(as_searched(given));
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
  const auto [earlier, exact] =
      large ? shortlist(profile, units, policy, entrants, context) : Shortlist();

  Race race(sample, units, std::move(entrants), policy,
            sampled ? Race::Noted::nothing : Race::Noted::surroundings, context);
  if (!large) race.qualify(options.candidates.has_value());
  if (exact || (!options.candidates && may_be_exact(race, profile))) {
    if (auto model = fit_if_exact(data, units, 4 * policy.trial, context)) return model;
  }
  if (large) {
    race.qualify(true);
    // Fits that serve for all the cells are paid for.
    if (!race.first_stands()) race.keep_the_useful();
  }
  race.finish();
  auto model = blended_model(race, profile, units, sampled, context);

  Summary& summary = model->summary;
  add_others(summary.candidates, earlier);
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
