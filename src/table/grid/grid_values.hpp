#pragma once

#include <vector>

#include "table/grid/row_layout.hpp"

namespace tenfill::table {

/// The grid of slots by the columns `variables`. It is the frame's own block where that is just so.
/// Of rows that share a slot, the first with a value gives it.
[[nodiscard]] Values grid_values(const Frame& frame, const RowLayout& layout,
                                 const std::vector<std::size_t>& variables);

/// Calls check_number on each of its cells, so that a fault is named by its place in the table.
void check_numbers(const Frame& frame, const RowLayout& layout,
                   const std::vector<std::size_t>& variables, const ReadOptions& options);

}  // namespace tenfill::table
