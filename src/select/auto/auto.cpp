#include "select/auto/auto.hpp"

#include <algorithm>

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
  policy.spare_fit = whole_policy.spare_fit;
  policy.trial = std::min(policy.trial, whole_policy.trial / 4);
  Race race(part.grid, units,
            on_sample(entrants, sample, sample.cells / profile.cells, context.effort), policy, true,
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
  if (large) {
    race.qualify(true);
    race.keep_the_useful();
  }
  race.finish();
  auto model = blended_model(race, profile, units, sampled, context);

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
