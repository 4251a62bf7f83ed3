#pragma once

#include <vector>

#include "table/frame.hpp"

namespace tenfill::table {

/// The rows of a typed frame that hold the sums of the rows above them, as a pivot table's do.
[[nodiscard]] std::vector<std::size_t> find_total_rows(const Frame& frame);

}  // namespace tenfill::table
