#include "problem/profile.hpp"

#include <algorithm>
#include <cmath>

#include "core/mask.hpp"
#include "problem/structure.hpp"
#include "problem/tally.hpp"

namespace tenfill {
namespace {

bool lacks_whole_curves(const Observations& grid, const CellMask& known) {
  const auto ordered = ordered_axes(grid.axes());
  const std::size_t fibres = unmarked_fibres(known, ordered[0]).count();
  return 2 * fibres * grid.shape()[ordered[0]] > grid.values().size() - grid.count();
}

/// Whether the runs of gaps along two axes are far longer than chance would make them.
bool has_holes(const Observations& grid, const CellMask& known) {
  const auto observed = static_cast<double>(grid.count());
  const double by_chance = observed * (1 - observed / static_cast<double>(grid.values().size()));
  return std::ranges::count_if(ordered_axes(grid.axes()), [&](std::size_t axis) {
           return 3 * static_cast<double>(count_unmarked_runs(known, axis)) < by_chance;
         }) >= 2;
}

}  // namespace

Profile::Profile(Observations described)
    : data(std::move(described)),
      cells(static_cast<double>(data.values().size())),
      observed(static_cast<double>(data.count())) {
  const auto tallies = tallies_of(data);
  for (std::size_t v = 0; v < tallies.size(); ++v) skewed |= warp_of(data, tallies, v) != 1;
  if (!dense()) return;
  ordered = ordered_axes(data.axes()).size();
  if (const std::size_t n = time_axis_of(data.axes()); data.axes()[n].ordered == true) time = n;
  picture = is_picture(data);
  if (ordered == 0) return;
  const CellMask known = observed_mask(data);
  whole_curves = lacks_whole_curves(data, known);
  holes = picture && has_holes(data, known);
}

bool Profile::matrix() const {
  return std::ranges::count(data.shape(), 1) + 1 < std::ssize(data.shape());
}

double Profile::steps() const { return time ? static_cast<double>(data.shape()[*time]) : 1; }

double Profile::columns() const { return static_cast<double>(table_width(data)); }

bool is_better_listed(const Observations& data) {
  return static_cast<double>(data.count()) <
         (data.order() == 2 ? 0.15 : 0.08) * static_cast<double>(cell_count(data.shape()));
}

bool is_sparse_matrix(const Observations& data) {
  constexpr std::size_t kMostColumnsOfATable = 200;
  return data.order() == 2 && std::ranges::min(data.shape()) > kMostColumnsOfATable &&
         is_better_listed(data);
}

bool is_unordered_matrix(const Observations& data) {
  return data.storage() == Storage::dense && data.order() == 2 && ordered_axes(data.axes()).empty();
}

bool is_record_table(const Observations& data) {
  return data.storage() == Storage::dense && data.order() == 2 && data.schema().axis &&
         data.axes()[0].ordered != true;
}

bool is_located(const Axis& axis) {
  return std::ranges::count_if(axis.covariates, [](const Covariate& each) {
           return each.role >= Covariate::Role::latitude;
         }) >= 2;
}

std::size_t time_axis_of(const std::vector<Axis>& axes) {
  const auto rank = [](const Axis& axis) {
    return std::tuple(axis.time && axis.size > 1, axis.ordered == true, axis.size);
  };
  return std::ranges::max_element(axes, {}, rank) - axes.begin();
}

double position(const Axis& axis, std::size_t index) {
  const double first = axis.clock ? axis.clock->start / axis.clock->step : 0;
  return first + (axis.coordinates.empty() ? static_cast<double>(index) : axis.coordinates[index]);
}

std::vector<double> cycles_of(const Axis& axis) {
  constexpr double kDay = 86400;
  constexpr double kFewestSteps = 2.5;
  std::vector<double> cycles;
  bool by_calendar = axis.periods.empty();
  if (axis.clock && axis.clock->year > 0) {
    const double span = position(axis, axis.size - 1) - position(axis, 0) + 1;
    for (const double seconds : {kDay, 7 * kDay, axis.clock->year}) {
      const double steps = seconds / axis.clock->step;
      if (steps >= kFewestSteps && span >= 1.3 * steps) cycles.push_back(steps);
      by_calendar = by_calendar || std::abs(steps - static_cast<double>(axis.periods[0])) < 1;
    }
  }
  if (cycles.empty() || !by_calendar) cycles.assign(axis.periods.begin(), axis.periods.end());
  return cycles;
}

std::size_t table_width(const Observations& grid) {
  if (grid.schema().axis) return grid.schema().variables.size();
  return cell_count(grid.shape()) / grid.shape()[0];
}

std::vector<Block> blocks_of(const Observations& grid) {
  const Schema& schema = grid.schema();
  std::vector<Block> blocks;
  for (std::size_t c = 0; c < table_width(grid); ++c) {
    if (!schema.axis) {
      blocks.push_back({c});
    } else if (const Variable& channel = schema.variables[c]; channel.part == 0) {
      blocks.push_back({c, 1, channel.kind == Kind::category, channel.driver});
    } else {
      ++blocks.back().width;
    }
  }
  return blocks;
}

}  // namespace tenfill
