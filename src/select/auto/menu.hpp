#pragma once

#include "select/auto/recipe.hpp"

namespace tenfill {

/// The recipes that suit this data, the most promising first. A grid's axes must have their
/// structure. With `rows`, only those that can fill new rows.
[[nodiscard]] std::vector<Recipe> menu_for(const Observations& data,
                                           std::optional<std::size_t> units, Effort effort,
                                           bool rows);

/// The recipe for data with too few cells to choose on.
[[nodiscard]] Recipe safe_recipe(const Observations& data, bool rows);

/// What a search may spend in all, as Recipe::cost counts.
[[nodiscard]] double search_budget(const Observations& data, Effort effort);

}  // namespace tenfill
