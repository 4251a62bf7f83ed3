#pragma once

#include <vector>

#include "table/grid/row_keys.hpp"

namespace tenfill::table {

/// In a table without times: a column whose text names steps, such as "2024-W07", "Jan-24" or
/// "Day 3", and the stack that it makes. Has neither where there is none.
[[nodiscard]] RowKeys find_labelled_steps(const Frame& frame, const std::vector<Wish>& wishes,
                                          const std::vector<bool>& unsure);

}  // namespace tenfill::table
