#pragma once

#include <vector>

#include "table/list/list.hpp"

namespace tenfill::table {

/// Finds the columns of a typed frame that hold the ids of `axes`. ListPlan::value is where the
/// answers go, which may be a new last column.
[[nodiscard]] ListPlan plan_asked(const Frame& frame, const std::vector<Axis>& axes,
                                  const ReadOptions& options);

/// The cells that a frame's rows ask for.
struct Asked {
  /// By the frame's own ids.
  Listed own;
  /// Along the fitted axes. A time after their last has its index past the end.
  Cells cells;
  /// The rows with an id or a time that the axes lack.
  std::size_t unseen = 0;
};

[[nodiscard]] Asked asked_in(Frame frame, ListPlan plan, const std::vector<Axis>& axes);

}  // namespace tenfill::table
