#include "run/left_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "core/wording.hpp"
#include "problem/profile.hpp"
#include "run/axes.hpp"
#include "run/land.hpp"

namespace tenfill {
namespace {

/// The axes that make the data a series, a table or a cube. A table of one row is still a table.
std::vector<std::size_t> real_axes(const Observations& grid) {
  const bool named_columns = grid.order() == 2 && !grid.axes()[1].labels.empty();
  std::vector<std::size_t> real;
  for (std::size_t n = 0; n < grid.order(); ++n) {
    if (grid.shape()[n] > 1 || named_columns) real.push_back(n);
  }
  return real;
}

/// Whether scattered gaps as frequent as the others might have emptied a slice of this axis.
bool emptied_by_chance(const Observations& grid, std::size_t axis, std::size_t empty) {
  const auto length = static_cast<double>(grid.shape()[axis]);
  const double slice = static_cast<double>(grid.values().size()) / length;
  const double observed =
      static_cast<double>(grid.count()) / (slice * (length - static_cast<double>(empty)));
  return length * std::pow(1 - observed, slice) >= std::max(0.05, static_cast<double>(empty) / 4);
}

/// Whether an axis of a table without names runs through time or space, like a row of pixels.
bool reads_as_sequence(const Observations& grid, std::size_t axis, std::size_t other) {
  constexpr std::size_t kTooManyForColumns = 48;
  const Axis& known = grid.axes()[axis];
  if (known.time || known.ordered) return known.time || *known.ordered;
  return known.labels.empty() && known.size >= std::min(kTooManyForColumns, grid.shape()[other]) &&
         likeness_along(grid, axis).smooth;
}

/// Whether nothing informs the `empty` wholly empty indices of this axis.
bool uninformed_slices(const Observations& grid, const std::vector<std::size_t>& real,
                       std::size_t axis, std::size_t empty) {
  const Axis& known = grid.axes()[axis];
  if (real.size() < 2 || known.time || is_located(known)) return false;
  if (grid.schema().axis) return axis == grid.schema().axis || (axis > 0 && known.ordered != true);
  const bool named_column = real.size() == 2 && axis == real[1] && !known.labels.empty();
  if (!named_column && emptied_by_chance(grid, axis, empty)) return false;
  if (time_axis(grid.axes())) return known.ordered != true;
  if (real.size() > 2) {
    // A stack of maps or images most likely runs through time, however much its frames differ.
    const auto smooth = [&](std::size_t n) { return likeness_along(grid, n).smooth; };
    return !likeness_along(grid, axis).telling && std::ranges::count_if(real, smooth) < 2;
  }
  // A row is a record or a time step, which the columns' other values inform, unless the table
  // lies on its side.
  const std::size_t rows = real[0];
  const std::size_t columns = real[1];
  if (axis == columns) return !reads_as_sequence(grid, columns, rows);
  return grid.shape()[columns] > grid.shape()[rows] && reads_as_sequence(grid, columns, rows) &&
         !likeness_along(grid, rows).telling;
}

void leave_slices(const Observations& grid, const CellMask& observed, LeftOut& left) {
  const auto real = real_axes(grid);
  for (const std::size_t n : real) {
    const auto counts = marks_by_index(observed, n);
    const auto empty = static_cast<std::size_t>(std::ranges::count(counts, std::size_t{0}));
    if (empty == 0 || !uninformed_slices(grid, real, n, empty)) continue;
    left.cells.marks.resize(observed.marks.size());
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0) continue;
      set_slice(left.cells, n, i, 1);
      labels.push_back(index_label(grid.axes()[n], i));
    }
    const bool column = grid.order() == 2 && n == 1;
    left.notes.push_back(
        fmt::format("Nothing is observed {} {}, which stay{} missing; --fill-all fills {}.",
                    column ? (empty == 1 ? "in column" : "in columns")
                           : fmt::format("along {} at", axis_name(grid.axes(), n)),
                    first_few(labels), empty == 1 ? "s" : "", empty == 1 ? "it" : "them"));
  }
}

void leave_land(const Observations& grid, const CellMask& observed, LeftOut& left) {
  if (std::ranges::any_of(grid.axes(), is_located)) return;
  const auto land = real_axes(grid).size() > 2 ? find_land(grid, observed) : std::nullopt;
  if (!land || land->places.count() == 0) return;
  const auto [outer, length, inner] = AroundAxis(grid.shape(), land->time);
  const std::size_t before = left.cells.count();
  left.cells.marks.resize(observed.marks.size());
  for (std::size_t row = 0; row < outer * length; ++row) {
    const std::uint8_t* places = land->places.marks.data() + row / length * inner;
    for (std::size_t j = 0; j < inner; ++j) left.cells.marks[row * inner + j] |= places[j];
  }
  if (left.cells.count() == before) return;
  const bool by_variables = land->time == grid.schema().axis;
  if (grid.schema().axis && grid.order() == 3 && !by_variables) {
    left.notes.push_back(
        fmt::format("Left missing: {} series with no value at any time; --fill-all fills them.",
                    with_commas(land->places.count())));
    return;
  }
  left.notes.push_back(fmt::format(
      "Left missing, as land is in a map of the sea: {} with no value {}; "
      "--fill-all fills them.",
      counted(land->places.count(), "place"),
      by_variables ? "of any variable" : "at any step of " + axis_name(grid.axes(), land->time)));
}

void leave_long_runs(const Observations& grid, const CellMask& observed, std::size_t most,
                     LeftOut& left) {
  const std::size_t axis = run_axis(grid.axes());
  left.cells.marks.resize(observed.marks.size());
  std::size_t runs = 0;
  for_each_unmarked_run(observed, axis, [&](std::size_t at, std::size_t step, std::size_t length) {
    if (length <= most) return;
    bool is_new = false;
    for (std::size_t k = 0; k < length; ++k) {
      is_new |= std::exchange(left.cells.marks[at + k * step], 1) == 0;
    }
    runs += is_new ? 1 : 0;
  });
  if (runs == 0) return;
  left.notes.push_back(fmt::format("Left missing: {} of more than {} along {}.",
                                   counted(runs, "gap"), counted(most, "step"),
                                   axis_name(grid.axes(), axis)));
}

void leave_series(const CellMask& series, const CellMask& observed, LeftOut& left) {
  const auto differs = std::ranges::mismatch(series.shape, observed.shape).in1;
  const auto axis = static_cast<std::size_t>(differs - series.shape.begin()) % series.shape.size();
  const std::size_t inner = AroundAxis(observed.shape, axis).inner;
  const std::size_t slab = observed.shape[axis] / series.shape[axis] * inner;
  left.cells.marks.resize(observed.marks.size());
  for (std::size_t at = 0; at < observed.marks.size(); ++at) {
    if (observed.marks[at] == 0)
      left.cells.marks[at] |= series.marks[at / slab * inner + at % inner];
  }
}

/// Leaves what the file marks, and the gaps of ids and drivers.
void leave_by_schema(const Observations& grid, const CellMask& observed, LeftOut& left) {
  const auto& [axis, variables, censored, passed, fates] = grid.schema();
  std::vector<bool> idle;
  for (const Variable& variable : variables)
    idle.push_back(variable.driver || variable.kind == Kind::id || variable.kind == Kind::text);
  if (!fates && std::ranges::count(idle, true) == 0) return;
  left.cells.marks.resize(observed.marks.size());
  std::size_t marked = 0;
  std::set<std::string> drivers;
  for (std::size_t at = 0; at < observed.marks.size(); ++at) {
    const Fate fate = fates ? (*fates)[at] : Fate::fill;
    if (observed.marks[at] != 0 || fate == Fate::absent) continue;
    const bool is_idle = !idle.empty() && idle[at % idle.size()];
    if (is_idle && variables[at % idle.size()].driver)
      drivers.insert(variables[at % idle.size()].name);
    if (is_idle || fate == Fate::leave) left.cells.marks[at] = 1;
    marked += fate == Fate::leave ? 1 : 0;
  }
  if (marked > 0)
    left.notes.push_back(fmt::format("Left missing, as a mask asks: {}.", counted(marked, "cell")));
  if (!drivers.empty())
    left.notes.push_back(
        fmt::format("Drivers are not filled: {}.", first_few({drivers.begin(), drivers.end()})));
}

void leave_absent(const Observations& grid, const CellMask& observed,
                  const std::vector<std::size_t>& rows, LeftOut& left) {
  const auto& fates = grid.schema().fates;
  if (rows.empty() && !fates) return;
  const auto counts = marks_by_index(observed, 0);
  left.cells.marks.resize(observed.marks.size());
  for (const std::size_t row : rows) {
    if (row >= counts.size() || counts[row] > 0) {
      throw InputError(fmt::format("row {} cannot be hidden: it is not an empty row", row));
    }
    set_slice(left.cells, 0, row, LeftOut::kAbsent);
  }
  for (std::size_t at = 0; fates && at < fates->size(); ++at) {
    if ((*fates)[at] == Fate::absent && observed.marks[at] == 0)
      left.cells.marks[at] = LeftOut::kAbsent;
  }
  left.hidden = static_cast<std::size_t>(std::ranges::count(left.cells.marks, LeftOut::kAbsent));
}

}  // namespace

std::vector<bool> in_long_runs(const Observations& list, const Cells& gaps, std::size_t most) {
  const std::size_t axis = run_axis(list.axes());
  // A cell as its fibre, and then its step.
  const auto key = [&](const Cells& cells, std::size_t k) {
    std::array<Index, kMaxOrder + 1> indices{};
    for (std::size_t n = 0; n < cells.order(); ++n)
      indices[n == axis ? kMaxOrder : n] = cells.axis(n)[k];
    return indices;
  };
  std::vector<std::array<Index, kMaxOrder + 1>> observed;
  for (std::size_t k = 0; k < list.count(); ++k) observed.push_back(key(list.cells(), k));
  std::ranges::sort(observed);
  std::vector<bool> too_long(gaps.size());
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const auto gap = key(gaps, k);
    const auto same_fibre = [&](const auto& cell) {
      return std::equal(gap.begin(), gap.end() - 1, cell.begin());
    };
    const auto next = std::ranges::lower_bound(observed, gap);
    const std::size_t first =
        next != observed.begin() && same_fibre(next[-1]) ? next[-1].back() + 1 : 0;
    const std::size_t end =
        next != observed.end() && same_fibre(*next) ? next->back() : list.shape()[axis];
    too_long[k] = end > gap.back() && end - first > most;
  }
  return too_long;
}

std::vector<Index> uninformed_series(const Observations& grid, std::size_t axis) {
  const AroundAxis around(grid.shape(), axis);
  const std::size_t length = around.length;
  const std::size_t inner = around.inner;
  const auto first_cell = [&](std::size_t s) { return s / inner * length * inner + s % inner; };
  std::vector<Index> empty;
  for (std::size_t s = 0; s < around.outer * inner; ++s) {
    std::size_t i = 0;
    for (const std::size_t at = first_cell(s);
         i < length && std::isnan(grid.values()[at + i * inner]);)
      ++i;
    if (i == length) empty.push_back(static_cast<Index>(s));
  }
  if (empty.empty()) return empty;
  const CellMask observed = observed_mask(grid);
  LeftOut left{.cells = {grid.shape(), std::vector<std::uint8_t>(observed.marks.size())}};
  leave_slices(grid, observed, left);
  leave_land(grid, observed, left);
  std::erase_if(empty, [&](Index s) {
    const std::size_t at = first_cell(s);
    return left.cells.marks[at] == 0 || left.cells.marks[at + (length - 1) * inner] == 0;
  });
  return empty;
}

LeftOut find_left_out(const Observations& grid, const FillRules& rules, const CellMask& series) {
  LeftOut left{.cells = {grid.shape(), {}}};
  if (grid.count() == grid.values().size()) return left;
  const CellMask observed = observed_mask(grid);
  leave_by_schema(grid, observed, left);
  if (!rules.fill_all) {
    leave_slices(grid, observed, left);
    leave_land(grid, observed, left);
  }
  if (!series.marks.empty()) leave_series(series, observed, left);
  if (rules.max_gap) leave_long_runs(grid, observed, *rules.max_gap, left);
  // That a value lies under a limit is known of it, however empty its column.
  for (std::size_t k = 0; !left.cells.marks.empty() && k < grid.schema().censored.size(); ++k)
    left.cells.marks[grid.schema().censored[k].offset] = 0;
  leave_absent(grid, observed, rules.hidden_rows, left);
  left.count =
      left.cells.marks.size() - static_cast<std::size_t>(std::ranges::count(left.cells.marks, 0));
  return left;
}

}  // namespace tenfill
