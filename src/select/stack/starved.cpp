#include "select/stack/starved.hpp"

#include <algorithm>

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
  const auto refits = [](const Member& member) { return !member.method->fills_new_rows; };
  const bool has_stand_in = !std::ranges::all_of(ensemble.members, refits);
  if (!has_stand_in && !ensemble.units.axis()) return;
  const auto& periods = axes[axis_].periods;
  const bool brief = has_stand_in && std::ranges::any_of(ensemble.members, refits) &&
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
    values[k] = units.plain(0, q);
    spreads[k] = units.scale(q);
    double least = HUGE_VAL;
    for (std::size_t m = 0; m < fits.size(); ++m) {
      const double spread = fits[m].spreads.empty() ? units.scale(q) : fits[m].spreads[k];
      if (!ensemble_.members[m].method->fills_new_rows || !(spread < least)) continue;
      values[k] = units.kept_in_domain(fits[m].values[k], q);
      spreads[k] = least = spread;
    }
  }
}

}  // namespace tenfill
