#include "run/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "core/wording.hpp"
#include "problem/structure.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {
namespace {

std::optional<Index> index_below(std::string_view text, std::size_t limit) {
  Index number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size() || number >= limit) return {};
  return number;
}

}  // namespace

std::optional<std::size_t> time_axis(const std::vector<Axis>& axes) {
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (axes[n].time && axes[n].size > 1) return n;
  }
  return {};
}

std::size_t run_axis(const std::vector<Axis>& axes) {
  if (const auto time = time_axis(axes)) return *time;
  for (const bool must_be_ordered : {true, false}) {
    for (std::size_t n = 0; n < axes.size(); ++n) {
      if (axes[n].size > 1 && (axes[n].ordered == true || !must_be_ordered)) return n;
    }
  }
  return 0;
}

std::optional<Index> find_index(const Axis& axis, std::string_view label) {
  if (axis.labels.empty()) return index_below(label, axis.size);
  const auto found = std::ranges::find(axis.labels, label);
  if (found == axis.labels.end()) return {};
  return static_cast<Index>(found - axis.labels.begin());
}

std::size_t find_axis(const std::vector<Axis>& axes, std::string_view name) {
  std::vector<std::string> known;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (!name.empty() && axes[n].name == name) return n;
    known.push_back(axes[n].name.empty() ? std::to_string(n)
                                         : fmt::format("{} ({})", n, axes[n].name));
  }
  if (const auto number = index_below(name, axes.size())) return *number;
  throw InputError(
      fmt::format("there is no axis '{}'; there are {}", name, fmt::join(known, ", ")));
}

Observations with_ordered(const Observations& data, const std::vector<std::string>& names) {
  if (names.empty()) return data;
  std::vector<Axis> axes = data.axes();
  for (Axis& axis : axes) axis.ordered = false;
  if (names.size() > 1 || names[0] != "none") {
    for (const std::string& name : names) axes[find_axis(axes, name)].ordered = true;
  }
  for (Axis& axis : axes) {
    if (axis.ordered == false) axis.periods.clear();
  }
  return data.with_axes(std::move(axes));
}

Observations with_ids_of(const Observations& list, const std::vector<Axis>& others) {
  if (list.storage() == Storage::dense || list.order() != others.size()) return list;
  std::vector<Axis> axes = list.axes();
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (axes[n].labels.empty() || axes[n].time) continue;
    const std::unordered_set<std::string> own(axes[n].labels.begin(), axes[n].labels.end());
    std::ranges::copy_if(others[n].labels, std::back_inserter(axes[n].labels),
                         [&](const std::string& id) { return !own.contains(id); });
    axes[n].size = axes[n].labels.size();
    axes[n].covariates.clear();
  }
  return Observations::list(std::move(axes), list.cells(), list.values());
}

Likeness likeness_along(const Observations& grid, std::size_t axis) {
  if (grid.axes()[axis].time || grid.axes()[axis].ordered == true) return {.smooth = true};
  const Variogram variogram(grid, axis);
  const double next = variogram.at(1);
  if (std::isnan(next)) return {};
  return {.smooth = next < 0.4 * variogram.far(), .telling = next <= 0.5};
}

}  // namespace tenfill
