#include "select/auto/shortcuts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/quiet_monitor.hpp"
#include "methods/common/registry.hpp"
#include "methods/nuclear/offer.hpp"
#include "select/auto/menu.hpp"
#include "select/metrics.hpp"
#include "select/stack/stacked_model.hpp"

namespace tenfill {
namespace {

/// Null where the fit fails, or ends without an exact answer.
std::unique_ptr<Model> exact_fit(const Recipe& recipe, const Observations& grid,
                                 const FitContext& context) {
  QuietMonitor quiet(context.monitor);
  try {
    auto model = find_base_method(recipe.method)
                     ->fit(grid, recipe.settings, {.monitor = quiet, .seed = context.seed});
    const auto& history = model->summary.history;
    if (!history.empty() && history.back().change < 1e-7) return model;
  } catch (const FitError&) {
  } catch (const InputError&) {
  }
  return nullptr;
}

/// The model's grid, kept in the data's domain.
Values grid_in_domain(const Model& model, const Units& units) {
  std::vector<double> grid = model.grid().copy<double>();
  const std::size_t run = units.axis() ? strides(model.shape())[*units.axis()] : 1;
  for (std::size_t at = 0; at < grid.size(); ++at) {
    grid[at] = units.kept_in_domain(grid[at], at / run % units.quantities());
  }
  return grid;
}

}  // namespace

std::unique_ptr<Model> fit_if_exact(const Observations& data, const Units& units,
                                    const FitContext& context) {
  constexpr double kExact = 1e-4;
  if (data.storage() == Storage::list || data.order() < 2 || data.count() < kLeastToValidate)
    return nullptr;
  const Offer offer = nuclear_offer({.settings = {{"iterations", whole(25)}}}, data.shape(), 50);
  const Recipe recipe{"halrtc", "halrtc", offer.settings, kNano * offer.work};
  if (recipe.cost > search_budget(data, Effort::normal)) return nullptr;
  context.monitor.progress("looking for an exact answer", 0);
  std::shared_ptr<const Model> full = exact_fit(recipe, data, context);
  if (!full) return nullptr;

  // Few cells are held out, since the data may have barely enough for an exact answer.
  const Split split = HoldOuts(data, context.unwanted, context.seed)
                          .next(std::clamp<std::size_t>(data.count() / 50, 3, 5000));
  const auto trial = exact_fit(recipe, split.train, context);
  if (!trial) return nullptr;
  HeldCells held;
  held.add(split, gather_evidence({opinion_of(*trial, split.cells)},
                                  IndexStatistics().clues(split.cells), split.cells, units));
  const Validation validation = validate(held, units, Stack::Freedom::none);
  const Errors errors = errors_of(trial->predict(split.cells), split.truth);
  if (!(errors.rmse <= kExact * validation.baseline.rmse)) return nullptr;

  auto model =
      std::make_unique<StackedModel>(Members{full}, units, IndexStatistics(), validation, true);
  Summary& summary = model->summary;
  validation.describe(summary);
  summary.expected = errors;
  summary.iterations = full->summary.iterations;
  summary.history = full->summary.history;
  summary.stopped = "the answer is exact";
  summary.candidates = {{recipe.name, errors, 1, "chosen"}};
  summary.notes = {
      fmt::format("The data is exactly of low rank: halrtc gave back {} held out from it, so "
                  "nothing else was tried.",
                  counted(split.truth.size(), "cell"))};
  return model;
}

std::unique_ptr<Model> fit_safely(const Observations& data, const Units& units, bool rows,
                                  const FitContext& context) {
  const Recipe recipe = safe_recipe(data, rows);
  std::unique_ptr<Model> model = cook(recipe, data, context);
  if (data.storage() == Storage::dense && !rows) {
    model = std::make_unique<GridModel>(data.shape(), grid_in_domain(*model, units));
  }
  Summary& summary = model->summary;
  summary.settings.clear();
  summary.stopped = "there was too little data to search";
  summary.candidates = {{recipe.name, {}, 1, "chosen"}};
  summary.warnings = {
      fmt::format("with only {}, too few to hold any out, the fill is by {}, a safe method, and "
                  "there is no estimate of its error",
                  counted(data.count(), "observed cell"), recipe.method)};
  return model;
}

}  // namespace tenfill
