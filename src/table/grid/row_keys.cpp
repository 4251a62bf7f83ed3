#include "table/grid/row_keys.hpp"

#include "table/grid/step_labels.hpp"

namespace tenfill::table {

RowKeys RowKeys::find(const Frame& frame, const std::vector<Wish>& wishes,
                      const ReadOptions& options, const std::vector<bool>& unsure) {
  std::vector<std::string> warnings;
  RowKeys keys{RowTimes::find(frame, wishes, options, warnings)};
  if (keys.times) {
    keys.stack = find_stack(frame, wishes, *keys.times, unsure);
  } else if (auto panel = find_panel(frame, wishes, unsure)) {
    RowTimes steps = RowTimes::of_steps(frame, panel->first);
    if (!steps.times.empty()) keys = {std::move(steps), std::move(panel->second)};
  } else {
    keys = find_labelled_steps(frame, wishes, unsure);
  }
  keys.warnings = std::move(warnings);
  return keys;
}

}  // namespace tenfill::table
