#include "select/stack/ensemble.hpp"

#include <algorithm>

#include "core/state.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/common/registry.hpp"
#include "problem/profile.hpp"
#include "problem/structure.hpp"
#include "select/stack/transform.hpp"

namespace tenfill {
namespace {

/// The places of the parts in the state; the members follow.
enum EnsemblePart : std::size_t {
  kEnsembleUnits,
  kEnsembleStack,
  kEnsembleCalibration,
  kFirstMember
};

ModelState member_state(const Member& member) {
  std::vector<std::string> words;
  for (const auto& [key, value] : member.settings) words.insert(words.end(), {key, to_text(value)});
  ModelState state{
      .kind = member.method->name,
      .shape = {1},
      .arrays = {{"powers", member.powers}},
      .indices = {{"settings", stored_words(words)}, {"plain", {Index{member.plain}}}}};
  if (member.method->fills_new_rows) drop_fills(state.parts.emplace_back(member.model->state()));
  return state;
}

std::vector<Member> stored_members(const ModelState& ensemble) {
  std::vector<Member> members;
  for (std::size_t place = kFirstMember; place < ensemble.parts.size(); ++place) {
    const ModelState& state = ensemble.parts[place];
    Member& member = members.emplace_back(Member{nullptr,
                                                 find_base_method(state.kind),
                                                 {},
                                                 state.array("powers").copy<double>(),
                                                 state.index("plain", 1)[0] != 0});
    require_whole(member.method != nullptr, "methods");
    if (!state.parts.empty()) member.model = restore_member(state.parts[0]);
    const auto words = words_in(state, "settings");
    for (std::size_t k = 0; k + 1 < words.size(); k += 2) member.settings[words[k]] = words[k + 1];
  }
  return members;
}

/// The parameters of a series suit a grid of another length in time alone, and not more days of the
/// same hours or a larger image.
bool can_condition(const Member& member, const Observations& data) {
  if (!member.model || !member.method->fills_new_rows) return false;
  if (data.order() != member.model->shape().size() || ordered_axes(data.axes()).empty())
    return true;
  std::vector<Axis> fitted = data.axes();
  for (std::size_t n = 0; n < fitted.size(); ++n) fitted[n].size = member.model->shape()[n];
  const std::size_t time = time_axis_of(fitted);
  fitted[time].size = data.shape()[time];
  return shape_of(fitted) == data.shape();
}

Clues stored_clues(const ModelState& state) {
  constexpr Index kMostClues = 1000;
  const auto& counts = state.index("clues", 2);
  require_whole(counts[0] < kMostClues && counts[1] < kMostClues, "clues");
  return {Features(counts[0]), Features(counts[1])};
}

}  // namespace

void drop_fills(ModelState& state) {
  ModelState& own = state.kind == "transformed" ? state.parts.at(0) : state;
  if (own.arrays.erase("grid") > 0) own.arrays.erase("spreads");
}

Ensemble::Ensemble(std::vector<Member> fits, Units standardiser, Stack learned, Calibration widths,
                   bool single)
    : members(std::move(fits)),
      units(std::move(standardiser)),
      stack(std::move(learned)),
      calibration(std::move(widths)),
      as_fitted(single) {}

Ensemble::Ensemble(const ModelState& state)
    : members(stored_members(state)),
      units(state.part(kEnsembleUnits), state.shape),
      stack(state.part(kEnsembleStack), stored_clues(state.part(kEnsembleStack)), units),
      calibration(state.part(kEnsembleCalibration)),
      as_fitted(state.index("as_fitted", 1)[0] != 0) {
  require_whole(members.size() == stack.members() && !members.empty(), "members");
  for (const Member& member : members) {
    require_whole(member.powers.empty() || member.powers.size() == units.quantities(), "members");
  }
}

ModelState Ensemble::state() const {
  ModelState state{.kind = "ensemble",
                   .shape = {1},
                   .indices = {{"as_fitted", {as_fitted ? 1U : 0U}}},
                   .parts = {units.state(), stack.state(), calibration.state()}};
  // Its units need only the length of their axis.
  state.shape.assign(units.axis().value_or(0) + 1, units.quantities());
  for (const Member& member : members) state.parts.push_back(member_state(member));
  return state;
}

std::shared_ptr<const Posterior> Ensemble::condition(std::size_t member, const Observations& data,
                                                     const FitContext& context,
                                                     const Posterior* start) const {
  const auto& [model, method, settings, powers, plain] = members[member];
  QuietMonitor quiet(context.monitor);
  FitContext own{.monitor = quiet, .seed = context.seed, .effort = context.effort};
  if (can_condition(members[member], data)) return model->condition(data, own);
  if (powers.empty()) return method->fit(data, settings, own);
  Transform transform(data, powers);
  if (start != nullptr && !plain) {
    own.start = transform.as_start(data, start->grid());
    // For a series that start is nearly as good as the end.
    if (ordered_axes(data.axes()).size() == 1) own.share = 0.25;
  }
  std::shared_ptr<const Posterior> refit = method->fit(transform.forward(data), settings, own);
  return std::make_shared<TransformedModel>(std::move(refit), std::move(transform), data);
}

std::vector<std::shared_ptr<const Posterior>> Ensemble::condition(const Observations& data,
                                                                  const FitContext& context,
                                                                  bool refit) const {
  std::vector<std::shared_ptr<const Posterior>> posteriors(members.size());
  // The others start from the weightiest that has parameters, which brings in what the old data
  // told.
  const Posterior* start = nullptr;
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (!can_condition(members[m], data)) continue;
    posteriors[m] = condition(m, data, context);
    if (start == nullptr) start = posteriors[m].get();
  }
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (posteriors[m]) continue;
    posteriors[m] = refit || members[m].method->fills_new_rows
                        ? condition(m, data, context, start)
                        : std::make_shared<GridPosterior>(
                              data.shape(), std::vector<float>(data.values().size(), 0));
  }
  return posteriors;
}

std::vector<std::string> Ensemble::refitted(const Observations& data) const {
  std::vector<std::string> names;
  for (const Member& member : members) {
    const bool named = std::ranges::count(names, member.method->name) > 0;
    if (!can_condition(member, data) && !named) names.push_back(member.method->name);
  }
  return names;
}

}  // namespace tenfill
