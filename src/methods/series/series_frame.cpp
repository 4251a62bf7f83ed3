#include "methods/series/series_frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/mask.hpp"
#include "core/moments.hpp"
#include "core/wording.hpp"
#include "problem/profile.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Calls use(series, offset in the grid, offset in the rows) for every cell, in tiles that suit
/// both layouts.
template <class Use>
void for_each_series_cell(const Shape& shape, std::size_t axis, Use use) {
  constexpr std::size_t kSteps = 256;
  const AroundAxis around(shape, axis);
  const std::size_t tiles = (around.length + kSteps - 1) / kSteps;
  share_loop(around.outer * tiles, cell_count(shape) > 100000, [&](std::size_t tile) {
    // A copy, whose captures no store can change.
    Use own = use;
    const std::size_t outer = tile / tiles;
    const std::size_t first = tile % tiles * kSteps;
    const std::size_t end = std::min(around.length, first + kSteps);
    for (std::size_t inner = 0; inner < around.inner; ++inner) {
      const std::size_t series = outer * around.inner + inner;
      for (std::size_t t = first; t < end; ++t) {
        own(series, (outer * around.length + t) * around.inner + inner, series * around.length + t);
      }
    }
  });
}

std::vector<Moments> series_moments(const Observations& data, std::size_t axis) {
  const AroundAxis around(data.shape(), axis);
  const std::size_t slab = around.length * around.inner;
  std::vector<Moments> all;
  data.values().visit([&](auto grid) {
    for (std::size_t outer = 0; outer < around.outer; ++outer) {
      const auto some = column_moments(Values(grid.subspan(outer * slab, slab)), around.inner);
      all.insert(all.end(), some.begin(), some.end());
    }
  });
  return all;
}

}  // namespace

std::size_t variables_of(const Observations& data, std::size_t time_axis) {
  const Schema& schema = data.schema();
  return schema.axis && *schema.axis != time_axis ? schema.variables.size() : 1;
}

SeriesFrame::SeriesFrame(const Observations& data)
    : shape_(data.shape()), axis_(time_axis_of(data.axes())) {
  constexpr std::size_t kFewestForUnit = 12;
  if (const auto& clock = data.axes()[axis_].clock) step_ = clock->step;
  const std::vector<Moments> each = series_moments(data, axis_);
  // A series with too few readings to show its scale takes that of its variable.
  std::vector<Moments> variables;
  for (std::size_t s = 0; s < each.size(); ++s) {
    const bool few = each[s].count < kFewestForUnit;
    if (few && variables.empty()) {
      variables = column_moments(data.values(), variables_of(data, axis_));
      std::ranges::replace_if(
          variables, [](const Moments& m) { return m.count == 0; }, moments(data.values()));
    }
    const Moments& usual = few ? variables[s % variables.size()] : each[s];
    origins_.push_back(each[s].count > 0 ? each[s].mean : usual.mean);
    units_.push_back(usual.deviation);
  }
}

SeriesFrame::SeriesFrame(const ModelState& state)
    : shape_(state.shape), axis_(state.index("time_axis", 1)[0]), step_(state.array("step", 1)[0]) {
  if (axis_ >= shape_.size()) throw InputError("the model is damaged: it has no time axis");
  const std::size_t count = cell_count(shape_) / shape_[axis_];
  origins_ = state.array("origins", count).copy<double>();
  units_ = state.array("units", count).copy<double>();
}

void SeriesFrame::save(ModelState& state) const {
  state.indices["time_axis"] = {static_cast<Index>(axis_)};
  state.arrays["step"] = std::vector{step_};
  state.arrays["origins"] = origins_;
  state.arrays["units"] = units_;
}

Axis SeriesFrame::time_of(const Observations& data) const {
  Shape expected = shape_;
  if (data.order() == shape_.size()) expected[axis_] = data.shape()[axis_];
  if (data.shape() != expected || data.storage() != Storage::dense) {
    throw InputError(
        fmt::format("the model was fitted to {} cells, and can fill grids that differ only along "
                    "axis {}, not {}",
                    shape_text(shape_), axis_, shape_text(data.shape())));
  }
  const Axis& given = data.axes()[axis_];
  Axis time{.size = given.size, .clock = given.clock, .coordinates = given.coordinates};
  if (!tells_phase(time) || time.clock->step == step_) return time;
  std::vector<double> places(time.size, 0);
  for (std::size_t t = 1; t < time.size; ++t) {
    places[t] = (position(given, t) - position(given, 0)) * time.clock->step / step_;
  }
  time.coordinates = std::move(places);
  time.clock->step = step_;
  return time;
}

Field SeriesFrame::rows(const Shape& shape, const Values& grid) const {
  Field rows(grid.size());
  std::vector<double> scales;
  for (const double unit : units_) scales.push_back(unit > 0 ? 1 / unit : 0);
  grid.visit([&](auto given) {
    for_each_series_cell(shape, axis_, [&](std::size_t s, std::size_t cell, std::size_t at) {
      rows[at] = static_cast<float>((given[cell] - origins_[s]) * scales[s]);
    });
  });
  return rows;
}

Values SeriesFrame::restore(const Observations& data, const Field& rows) const {
  return data.values().visit([&]<class T>(std::span<const T> given) -> Values {
    Buffer<T> grid(given.size());
    for_each_series_cell(data.shape(), axis_, [&](std::size_t s, std::size_t cell, std::size_t at) {
      const auto fill = static_cast<T>(origins_[s] + units_[s] * rows[at]);
      grid[cell] = std::isnan(given[cell]) ? fill : given[cell];
    });
    if (!std::ranges::all_of(grid, [](T x) { return std::isfinite(x); })) {
      throw FitError("the fit diverged");
    }
    return grid;
  });
}

Values SeriesFrame::restore_spreads(const Observations& data, const Field& rows) const {
  return data.values().visit([&]<class T>(std::span<const T> given) -> Values {
    Buffer<T> grid(given.size());
    for_each_series_cell(data.shape(), axis_, [&](std::size_t s, std::size_t cell, std::size_t at) {
      grid[cell] = static_cast<T>(units_[s] * std::sqrt(rows[at]));
    });
    return grid;
  });
}

std::size_t count_observed(std::span<const float> series) {
  return std::ranges::count_if(series, [](float x) { return !std::isnan(x); });
}

}  // namespace tenfill
