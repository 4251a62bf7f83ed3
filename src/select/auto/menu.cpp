#include "select/auto/menu.hpp"

#include <algorithm>

#include "methods/common/offer.hpp"
#include "methods/common/registry.hpp"
#include "problem/structure.hpp"

namespace tenfill {

std::vector<Recipe> menu_for(const Observations& data, std::optional<std::size_t> units,
                             Effort effort, bool rows) {
  const bool last = units && *units + 1 == data.order();
  const Profile profile(last ? data.with_schema({units, std::vector<Variable>(data.shape().back())})
                             : data);
  std::vector<Recipe> recipes;
  for (const auto tier :
       {Offer::Tier::plain, Offer::Tier::first, Offer::Tier::second, Offer::Tier::third}) {
    for (const Method& method : base_methods()) {
      if (!method.offer || (rows && !method.fills_new_rows)) continue;
      for (const Offer& offer : method.offer(profile, effort)) {
        if (offer.tier != tier) continue;
        recipes.push_back({offer.name + (offer.warped ? "-root" : ""), method.name, offer.settings,
                           kNano * offer.work, offer.stage, offer.warped ? 0.5 : 1, units,
                           offer.good_start, offer.tuned});
      }
    }
  }
  return recipes;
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
