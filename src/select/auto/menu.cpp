#include "select/auto/menu.hpp"

#include <algorithm>

#include "methods/gaussian/structure.hpp"
#include "select/auto/grid_menu.hpp"

namespace tenfill {
namespace {

std::vector<Recipe> list_menu(const Observations& list, Effort effort) {
  const auto cells = static_cast<double>(list.count());
  const bool quick = effort == Effort::quick;
  const double sampler = kNano * cells * (quick ? 8'000 : 40'000);
  std::vector<Recipe> recipes{
      {.name = "bayes", .method = "bayes", .cost = sampler, .tuned = !quick}};
  if (suits_a_root(list)) {
    recipes.push_back({.name = "bayes-root", .method = "bayes", .cost = sampler, .power = 0.5});
  }
  recipes.push_back({.name = "als", .method = "als", .cost = kNano * cells * 8'000, .tuned = true});
  recipes.push_back({.name = "bias", .method = "bias", .cost = kNano * cells * 300});
  return recipes;
}

}  // namespace

std::vector<Recipe> menu_for(const Observations& data, std::optional<std::size_t> units,
                             Effort effort, bool rows) {
  if (data.storage() == Storage::list) return list_menu(data, effort);
  return grid_menu(data, units, effort, rows);
}

Recipe safe_recipe(const Observations& data, bool rows) {
  const bool dense = data.storage() == Storage::dense;
  const bool line = std::ranges::max(data.shape()) == cell_count(data.shape());
  if (!rows && dense && (line || !ordered_axes(data.axes()).empty())) {
    return {
        .name = "smooth", .method = "smooth", .settings = {{"tension", 100.0}, {"noise", 1e-5}}};
  }
  if (rows || (dense && data.order() == 2 && data.shape()[1] <= kLeastToValidate)) {
    return {.name = "mixture-1",
            .method = "mixture",
            .settings = {{"clusters", std::int64_t{1}}, {"shrinkage", 0.3}}};
  }
  return {.name = "bias", .method = "bias"};
}

double search_budget(const Observations& data, Effort effort) {
  const auto cells = static_cast<double>(data.values().size());
  const double per_cell = data.storage() == Storage::list ? 200'000
                          : is_picture(data)              ? 42'000
                                                          : 26'000;
  // Past a million cells, more data makes up for a shorter search.
  const double counted = cells < 1e6 ? cells : 1e6 + (cells - 1e6) / 2;
  const double normal = std::max(std::min(0.6 + 2e-4 * cells, 6.0), kNano * per_cell * counted);
  return normal * (effort == Effort::quick ? 0.16 : effort == Effort::thorough ? 6 : 1);
}

}  // namespace tenfill
