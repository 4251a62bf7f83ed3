#include "select/auto/auto.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/memory.hpp"
#include "methods/common/builder.hpp"
#include "problem/structure.hpp"
#include "select/auto/menu.hpp"
#include "select/auto/shortcuts.hpp"
#include "select/auto/story.hpp"
#include "select/sample.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/stacked_model.hpp"
#include "select/validated_fit.hpp"

namespace tenfill {
namespace {

struct AutoOptions {
  std::optional<std::string> candidates;
  bool rows = false;
};

/// A list that is much of its grid is filled as one, and a nearly empty grid as a list.
Observations in_best_storage(const Observations& data, bool rows) {
  const auto cells = static_cast<double>(cell_count(data.shape()));
  const double density = static_cast<double>(data.count()) / cells;
  const double least = data.storage() == Storage::dense ? 0.01 : data.order() == 2 ? 0.15 : 0.08;
  const bool fits = data.storage() == Storage::dense || 200 * cells < available_memory();
  if (!rows && !(density >= least && fits)) return data.to(Storage::list);
  // A grid has one value a cell, and could not tell how far a repeat may differ from it.
  Observations grid = data.to(Storage::dense);
  return rows || 20 * grid.count() >= 19 * data.count() ? grid : data;
}

/// Finds the ordered axes with each quantity in standard form, lest the largest hide the others.
Observations with_all_structure(const Observations& grid, const Units& units) {
  std::vector<Axis> axes = grid.axes();
  if (!units.axis()) return with_structure(grid);
  axes[*units.axis()].ordered = false;
  const auto standard =
      Observations::dense(std::move(axes), units.standard(grid.values(), grid.shape()));
  return grid.with_axes(with_structure(standard).axes());
}

std::vector<Recipe> named_in(const std::string& names, std::vector<Recipe> menu) {
  std::vector<std::string> wanted;
  std::istringstream words(names);
  for (std::string name; std::getline(words, name, ',');) wanted.push_back(name);
  const auto is_wanted = [&](const Recipe& recipe) {
    return std::ranges::count(wanted, recipe.name) > 0;
  };
  if (std::ranges::none_of(menu, is_wanted)) {
    std::vector<std::string> known;
    for (const Recipe& recipe : menu) known.push_back(recipe.name);
    throw InputError(fmt::format("none of '{}' is a candidate for this data; these are {}", names,
                                 fmt::join(known, ", ")));
  }
  // Later stages need a start, which the menu's first recipe of stage 0 gives if no other does.
  if (std::ranges::none_of(
          menu, [&](const Recipe& recipe) { return recipe.stage == 0 && is_wanted(recipe); })) {
    wanted.push_back(std::ranges::find(menu, 0, &Recipe::stage)->name);
  }
  std::erase_if(menu, std::not_fn(is_wanted));
  return menu;
}

std::unique_ptr<Model> search_and_blend(const Observations& data, const Units& units,
                                        const AutoOptions& options, const FitContext& context) {
  const Observations sample = search_sample(data, {}, context);
  std::vector<Recipe> menu = menu_for(sample, units.axis(), context.effort, options.rows);
  if (options.candidates) menu = named_in(*options.candidates, std::move(menu));
  // New rows have no surroundings, and a sample's are not those of all the data.
  const bool has_clues = !options.rows && sample.count() == data.count();
  const Contest contest(data, sample, units, std::move(menu), search_budget(sample, context.effort),
                        options.candidates.has_value(), has_clues, context);

  context.monitor.progress("blending", 1);
  Members members;
  for (const Contest::Entry& entry : contest.entries()) {
    if (entry.out.empty()) members.push_back(entry.model);
  }
  const HeldCells held = contest.held_cells();
  const auto freedom = options.rows ? Stack::Freedom::blend : Stack::Freedom::correct;
  Validation validation = validate(held, units, freedom, contest.first_judge());
  if (!validation.finds_structure) validation = validate(held, units, Stack::Freedom::baseline);

  std::unique_ptr<Model> model;
  if (data.storage() == Storage::dense && !options.rows) {
    model = settle(data, members, units, validation, context);
  } else {
    model = std::make_unique<StackedModel>(
        std::move(members), units, has_clues ? IndexStatistics(data, units) : IndexStatistics(),
        validation, false);
    validation.describe(model->summary);
  }
  tell_story(data, units, contest, validation,
             validation.stack.weights().shares(held.evidence.clues.kinds), model->summary);
  if (sample.count() < data.count()) model->summary.notes.push_back(sample_note(sample.count()));
  return model;
}

std::unique_ptr<Model> fit_auto(const Observations& given, const AutoOptions& options,
                                const FitContext& outer) {
  if (options.rows && given.order() != 2) throw InputError("setting 'rows' of auto needs a table");
  Observations data = in_best_storage(given, options.rows);
  FitContext context = outer;
  if (data.storage() == Storage::list) context.unwanted = {};
  const Units units(data, options.rows ? std::optional<std::size_t>(1) : units_axis(data));
  if (data.storage() == Storage::dense) data = with_all_structure(data, units);
  if (!options.rows && !options.candidates) {
    if (auto model = fit_if_exact(data, units, context)) return model;
  }
  if (data.count() < kLeastToValidate) return fit_safely(data, units, options.rows, context);
  return search_and_blend(data, units, options, context);
}

}  // namespace

Method auto_method() {
  return MethodBuilder<AutoOptions>(
             {.name = "auto",
              .about =
                  "Tries the methods that suit the data on held-out copies of its gaps, blends "
                  "the best and says how wrong the fill may be.",
              .source = "Ours.",
              .fills_new_rows = true,
              .composite = true},
             fit_auto)
      .setting("candidates", &AutoOptions::candidates,
               "Blend just these, named as in an earlier summary, with commas between.")
      .setting("rows", &AutoOptions::rows,
               "Keep to candidates that can fill new rows of a table without another fit.")
      .build();
}

}  // namespace tenfill
