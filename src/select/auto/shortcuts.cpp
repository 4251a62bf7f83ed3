#include "select/auto/shortcuts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/common/registry.hpp"
#include "methods/nuclear/offer.hpp"
#include "problem/structure.hpp"
#include "select/metrics.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/validation.hpp"

namespace tenfill {
namespace {

/// Null where the fit fails, or ends without an exact answer.
std::shared_ptr<const Model> exact_fit(const Member& recipe, const Observations& grid,
                                       const FitContext& context) {
  QuietMonitor quiet(context.monitor);
  try {
    auto model = recipe.method->fit(
        grid, recipe.settings, {.monitor = quiet, .seed = context.seed, .device = context.device});
    const auto& history = model->summary.history;
    if (!history.empty() && history.back().change < 1e-7) return model;
  } catch (const FitError&) {
  } catch (const InputError&) {
  }
  return nullptr;
}

Member safe_recipe(const Observations& data) {
  if (data.storage() == Storage::list)
    return {nullptr, find_base_method(data.schema().axis ? "mean" : "bias")};
  const bool one_axis =
      !data.schema().axis && std::ranges::max(data.shape()) == cell_count(data.shape());
  if (one_axis || ordered_axes(data.axes()).size() == 1) return {nullptr, find_base_method("line")};
  if (data.schema().axis || (data.order() == 2 && data.shape()[1] <= kLeastToValidate)) {
    return {nullptr, find_base_method("mixture"), {{"clusters", whole(1)}, {"shrinkage", 0.3}}};
  }
  return {nullptr, find_base_method(ordered_axes(data.axes()).empty() ? "bias" : "smooth")};
}

}  // namespace

std::unique_ptr<Model> fit_if_exact(const Observations& grid, const Units& units, double budget,
                                    const FitContext& context) {
  constexpr double kExact = 1e-4;
  const Offer offer = nuclear_offer({.settings = {{"iterations", whole(25)}}}, grid.shape(), 25);
  if (offer.work > budget) return nullptr;
  context.monitor.progress("looking for an exact answer", 0);
  Member member{nullptr, find_base_method("halrtc"), offer.settings};
  member.model = exact_fit(member, grid, context);
  if (!member.model) return nullptr;

  // Few cells are held out, since the data may have barely enough for an exact answer.
  const Split split =
      HoldOuts(grid, context).next(std::clamp<std::size_t>(grid.count() / 50, 3, 5000));
  const auto trial = exact_fit(member, split.train, context);
  if (!trial) return nullptr;
  HeldCells held;
  held.add(split, {{prediction_of(*trial, split.cells)},
                   Surroundings(split.train, units).clues(split.cells),
                   split.cells,
                   units});
  const Validation validation = validate(held, units, Stack::Freedom::none);
  const Errors errors = errors_of(trial->predict(split.cells), split.truth);
  if (!(errors.rmse <= kExact * errors_of(validation.judged.baseline, split.truth).rmse))
    return nullptr;

  const auto learned = ready({{member}, units, validation.stack, validation.calibration, true});
  const std::shared_ptr<const Posterior> posterior = member.model;
  std::unique_ptr<Model> model =
      SettledModel::of({grid, units}, learned.get(), {&posterior, 1}, learned, context);
  Summary& summary = model->summary;
  validation.describe(summary);
  summary.expected = errors;
  summary.iterations = member.model->summary.iterations;
  summary.history = member.model->summary.history;
  summary.stopped = "the answer is exact";
  summary.candidates = {{member.method->name, errors, 1, "chosen"}};
  summary.notes = {
      fmt::format("The data is exactly of low rank: halrtc gave back {} held out from it.",
                  counted(split.truth.size(), "cell"))};
  return model;
}

std::unique_ptr<Model> fit_safely(const Observations& data, const FitContext& context) {
  const Member recipe = safe_recipe(data);
  std::unique_ptr<Model> model = recipe.method->fit(data, recipe.settings, context);
  Summary& summary = model->summary;
  summary.settings.clear();
  summary.stopped = "there was too little data to search";
  summary.candidates = {{recipe.method->name, {}, 1, "chosen"}};
  summary.warnings = {
      fmt::format("with only {}, too few to hold any out, the fill is by {}, a safe method, and "
                  "there is no estimate of its error",
                  counted(data.count(), "observed cell"), recipe.method->name)};
  return model;
}

}  // namespace tenfill
