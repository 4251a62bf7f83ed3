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

Originals::Originals(const Frame& frame, const std::vector<Moment>& times) {
  const DistinctTimes distinct(times);
  std::vector<std::size_t> firsts(distinct.moments.size(), kNoRow);
  for (std::size_t row = 0; row < frame.rows; ++row) {
    std::size_t& first = firsts[distinct.steps[row]];
    first = std::min(first, row);
    const bool copy = first < row && is_copy(frame, row, first);
    places_.push_back(copy ? places_[first] : rows_.size());
    if (!copy) rows_.push_back(row);
  }
}

TimeGrid Originals::lay_out(std::span<const Moment> times, Holes holes, bool calendar,
                            std::size_t horizon) const {
  if (copies() == 0) return lay_out_times(times, holes, calendar, horizon);
  std::vector<Moment> own;
  for (const std::size_t row : rows_) own.push_back(times[row]);
  TimeGrid grid = lay_out_times(own, holes, calendar, horizon);
  if (grid.stray) grid.stray = rows_[*grid.stray];
  std::vector<std::size_t> places;
  for (const std::size_t place : places_) places.push_back(grid.places[place]);
  grid.places = std::move(places);
  return grid;
}

}  // namespace tenfill::table
