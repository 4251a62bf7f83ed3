#include "table/grid/row_keys.hpp"

#include <algorithm>

namespace tenfill::table {

RowKeys RowKeys::find(const Frame& frame, const std::vector<Wish>& wishes,
                      const ReadOptions& options, const std::vector<bool>& unsure) {
  RowKeys keys;
  keys.times = RowTimes::find(frame, wishes, options, keys.warnings);
  if (keys.times) {
    keys.stack = find_stack(frame, wishes, *keys.times, unsure);
    const auto key = static_cast<std::size_t>(std::ranges::find_if(wishes, &Wish::names_series) -
                                              wishes.begin());
    if (!keys.stack && key < wishes.size() && frame.count_gaps(key) == 0)
      keys.stack = Stack{{key}, levels_of(frame.columns[key], frame.rows)};
  } else if (auto panel = find_panel(frame, wishes, unsure)) {
    RowTimes steps = RowTimes::of_steps(frame, panel->first);
    if (steps.times.empty()) return keys;
    keys.times = std::move(steps);
    keys.stack = std::move(panel->second);
  }
  return keys;
}

}  // namespace tenfill::table
