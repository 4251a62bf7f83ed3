#pragma once

#include <memory>
#include <vector>

#include "table/list/list_layout.hpp"

namespace tenfill::table {

/// The rows of a list, in the frame's order.
struct Listed {
  std::vector<Axis> axes;
  Cells cells;
  Values values;
  /// The cells without a value, and their rows.
  Cells gaps;
  std::vector<std::size_t> gap_rows{};
};

/// Uses up the frame's index columns. Its values must be numbers. Throws InputError for a row
/// without an id or a time.
[[nodiscard]] Listed list_of(Frame& frame, ListPlan& plan, const ReadOptions& options);

/// A frame as a list. Its columns of values must be typed.
[[nodiscard]] std::unique_ptr<Plan> plan_list(Frame frame, ListPlan plan,
                                              const ReadOptions& options);

}  // namespace tenfill::table
