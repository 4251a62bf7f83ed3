#pragma once

#include "table/frame.hpp"

namespace tenfill::table {

/// Whether a column's cells are written only where they change, as in a sheet with merged cells.
[[nodiscard]] bool is_dittoed(const Frame& frame, std::size_t column);

/// Gives each blank the cell above it, or else the first one. The column must have a cell.
void carry_down(FrameColumn& column, std::size_t rows);

}  // namespace tenfill::table
