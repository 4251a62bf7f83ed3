#include "table/dittos.hpp"

namespace tenfill::table {

bool is_dittoed(const Frame& frame, std::size_t column) {
  const FrameColumn& cells = frame.columns[column];
  if (frame.rows == 0 || cells.is_gap(0)) return false;
  const std::size_t written = frame.rows - frame.count_gaps(column);
  if (5 * written > 3 * frame.rows) return false;
  const bool numbers = cells.type == FrameColumn::Type::numbers;
  std::size_t repeats = 0;
  for (std::size_t row = 1, last = 0; row < frame.rows; ++row) {
    if (cells.is_gap(row)) continue;
    const bool same =
        numbers ? cells.numbers[row] == cells.numbers[last] : cells.codes[row] == cells.codes[last];
    repeats += same ? 1 : 0;
    last = row;
  }
  return 20 * repeats < written;
}

void carry_down(FrameColumn& column, std::size_t rows) {
  const bool numbers = column.type == FrameColumn::Type::numbers;
  std::vector<double> carried;
  std::size_t last = 0;
  while (column.is_gap(last)) ++last;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!column.is_gap(row)) last = row;
    column.dittos += last == row ? 0 : 1;
    if (numbers) carried.push_back(column.numbers[last]);
    if (!numbers) column.codes[row] = column.codes[last];
  }
  if (numbers) column.numbers = {std::move(carried)};
}

}  // namespace tenfill::table
