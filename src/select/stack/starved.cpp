#include "select/stack/starved.hpp"

#include <algorithm>
#include <cmath>

#include "core/mask.hpp"
#include "problem/structure.hpp"

namespace tenfill {

StarvedSeries::StarvedSeries(const Observations& grid, const Ensemble& ensemble)
    : ensemble_(ensemble), shape_(grid.shape()) {
  constexpr std::size_t kFewestToRefit = 12;
  const auto& axes = grid.axes();
  const auto is_ordered = [](const Axis& axis) { return axis.ordered == true; };
  if (std::ranges::count_if(axes, is_ordered) != 1) return;
  axis_ = std::ranges::find_if(axes, is_ordered) - axes.begin();
  for (std::size_t m = 0; m < ensemble.members.size(); ++m) {
    if (ensemble.members[m].method->fills_new_rows) able_.push_back(m);
  }
  if (able_.empty() && !ensemble.units.axis()) return;
  const auto& periods = axes[axis_].periods;
  const bool brief = !able_.empty() && able_.size() < ensemble.members.size() &&
                     shape_[axis_] < std::max(kFewestToRefit, periods.empty() ? 0 : 2 * periods[0]);
  // A station whose place is known is informed by that.
  bool placed = false;
  for (std::size_t n = 0; n < axes.size(); ++n) placed |= n != axis_ && !axes[n].covariates.empty();
  if (placed && !brief) return;
  for (const std::uint8_t empty : unmarked_fibres(observed_mask(grid), axis_).marks) {
    starved_.push_back(brief || empty != 0);
    fed_ += starved_.back() ? 0 : 1;
  }
}

void StarvedSeries::mend(const Cells& cells, const std::vector<Prediction>& fits,
                         std::vector<double>& values, std::vector<double>& spreads) const {
  if (fed_ == starved_.size()) return;
  const AroundAxis around(shape_, axis_);
  const Units& units = ensemble_.units;
  const auto offsets = cells.offsets(shape_);
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    const std::size_t outer = offsets[k] / (around.length * around.inner);
    if (!starved_[outer * around.inner + offsets[k] % around.inner]) continue;
    const std::size_t q = units.quantity(cells, k);
    if (able_.empty()) {
      values[k] = units.plain(0, q);
      spreads[k] = units.scale(q);
      continue;
    }
    const auto spread_of = [&](std::size_t m) {
      return fits[m].spreads.empty() ? units.scale(q) : fits[m].spreads[k];
    };
    // The weightiest has earned its place, unless it says that it knows far less than another.
    const std::size_t surest = *std::ranges::min_element(able_, {}, spread_of);
    const bool yields =
        !fits[able_[0]].spreads.empty() && spread_of(able_[0]) > 2 * spread_of(surest);
    values[k] = units.kept_in_domain(fits[yields ? surest : able_[0]].values[k], q);
    double discord = 0;
    for (const std::size_t m : able_) discord += std::pow(fits[m].values[k] - values[k], 2);
    discord = std::sqrt(discord / static_cast<double>(able_.size()));
    const double tried = all() ? 0 : std::min(spreads[k], units.scale(q));
    spreads[k] = std::max({spread_of(surest), tried, discord / 2});
  }
}

}  // namespace tenfill
