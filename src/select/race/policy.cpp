#include "select/race/policy.hpp"

#include <algorithm>
#include <cmath>

#include "select/folds/holdout.hpp"

namespace tenfill {

Policy::Policy(const Profile& profile, Effort effort)
    : first_tier(effort == Effort::quick ? 1 : 4) {
  // What a cell is worth: a rating or a record's cell tells more than one of a dense grid, whose
  // neighbours tell nearly the same.
  const bool records = profile.records();
  const double per_cell = !profile.dense()  ? 15'000
                          : records         ? 22'000
                          : profile.picture ? 5000
                                            : 3500;
  // Past this many cells, more data makes up for a shorter search.
  const double plenty = records ? 2e5 : 1e6;
  const double counted =
      std::min(profile.cells, plenty * std::pow(profile.cells / plenty, records ? 0.35 : 0.6));
  double unit = std::max(per_cell * counted, std::min(3e7 + 3e4 * profile.cells, 8e8));
  if (effort == Effort::quick) unit *= records ? 0.08 : 0.25;
  if (effort == Effort::thorough) unit *= 30;
  // A few thousand rows rank the candidates, and those for records cost much.
  if (records) sample_cells = 200'000;
  // A picture's parts are much like the whole.
  if (profile.picture) sample_cells = 60'000;
  trial = 0.8 * unit;
  // What can draw knows little of a large map or picture, and is fitted once a draw is asked for.
  spare_fit = profile.ordered > 1 && profile.cells > plenty ? 0 : unit / 8;
  folds = 0.5 * unit;
  if (records) enough_cells = 15'000;
  // Their members differ much, and a slight gain in all columns is often a large one in a few.
  if (records) price = 0.015;
  if (effort == Effort::quick && records) for_leaders = for_second_tier = 0;
  if (effort != Effort::thorough) return;
  brief_looks = false;
  // A member of little weight may still tell the correction much.
  for_leaders = for_second_tier = for_third_tier = 4;
  price = 0;
  least_gain = 0.0002;
  enough_cells *= 4;
  sample_cells *= 4;
}

Policy::Policy(std::size_t observations)
    : least_fold(std::max(held_out_count(observations), scarce_cells)), negligible_fold(0) {}

}  // namespace tenfill
