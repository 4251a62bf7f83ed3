#pragma once

#include "select/auto/recipe.hpp"

namespace tenfill {

/// The recipes that suit a grid whose axes have their structure, the most promising first. With
/// `rows`, only those that can fill new rows.
[[nodiscard]] std::vector<Recipe> grid_menu(const Observations& grid,
                                            std::optional<std::size_t> units, Effort effort,
                                            bool rows);

/// `halrtc`, set to find out quickly whether a grid is exactly of low rank.
[[nodiscard]] Recipe exact_recipe(const Observations& grid);

}  // namespace tenfill
