#include "table/grid/copies.hpp"

#include <algorithm>

#include "table/grid/stacking.hpp"
#include "table/names.hpp"
#include "table/plan.hpp"

namespace tenfill::table {

bool is_copy(const Frame& frame, std::size_t row, std::size_t other) {
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    const FrameColumn& column = frame.columns[k];
    const bool numbers_rows =
        k == 0 && frame.has_names() &&
        (column.name.empty() || named_as_id(column.name) || named_as_counter(column.name));
    if (numbers_rows || (column.is_gap(row) && column.is_gap(other))) continue;
    if (column.type == FrameColumn::Type::numbers
            ? column.numbers[row] != column.numbers[other]
            : cell_label(column, row) != cell_label(column, other))
      return false;
  }
  return true;
}

std::vector<std::size_t> originals_of(const Frame& frame, const std::vector<Moment>& times) {
  const DistinctTimes distinct(times);
  std::vector<std::size_t> firsts(distinct.moments.size(), kNoRow);
  std::vector<std::size_t> originals;
  for (std::size_t row = 0; row < frame.rows; ++row) {
    std::size_t& first = firsts[distinct.steps[row]];
    first = std::min(first, row);
    originals.push_back(first < row && is_copy(frame, row, first) ? first : row);
  }
  return originals;
}

}  // namespace tenfill::table
