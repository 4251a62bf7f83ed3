#include "select/auto/policy.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {

Policy::Policy(const Profile& profile, Effort effort)
    : first_tier(effort == Effort::quick ? 1 : 4) {
  // What a cell is worth: a rating or a record's cell tells more than one of a dense grid, whose
  // neighbours tell nearly the same.
  const bool records = profile.dense() && profile.ordered == 0 && profile.data.order() == 2;
  const double per_cell = !profile.dense()  ? 40'000
                          : records         ? 30'000
                          : profile.picture ? 6000
                                            : 3500;
  // Past a million cells, more data makes up for a shorter search.
  const double counted =
      std::min(profile.cells, 1e6 * std::pow(profile.cells / 1e6, records ? 0.4 : 0.7));
  double unit = std::max(per_cell * counted, std::min(4e7 + 3e4 * profile.cells, 8e8));
  unit *= effort == Effort::quick ? 0.25 : effort == Effort::thorough ? 10 : 1;
  trial = unit;
  members = unit;
  folds = unit;
  if (effort != Effort::thorough) return;
  first_share = 1;
  final_share = 0.6;
  least_gain = 0.0005;
  enough_cells *= 4;
  sample_cells *= 4;
}

}  // namespace tenfill
