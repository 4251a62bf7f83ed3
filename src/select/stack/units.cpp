#include "select/stack/units.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/mask.hpp"
#include "core/moments.hpp"
#include "problem/structure.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::max();

/// The cells of a grid that have one index on an axis.
Values slice_of(const Observations& grid, std::size_t axis, std::size_t index) {
  const AroundAxis around(grid.shape(), axis);
  return grid.values().visit([&](auto all) {
    std::vector<double> cells;
    cells.reserve(around.outer * around.inner);
    for (std::size_t o = 0; o < around.outer; ++o) {
      const auto* run = &all[(o * around.length + index) * around.inner];
      cells.insert(cells.end(), run, run + around.inner);
    }
    return cells;
  });
}

/// Whether the values are levels of a scale, as ratings and pixels are.
bool has_few_levels(const Values& values, std::size_t count) {
  constexpr std::size_t kMostLevels = 256;
  constexpr std::size_t kSample = 50000;
  std::set<double> levels;
  for (std::size_t at = 0, seen = 0; at < values.size() && seen < kSample; ++at) {
    if (std::isnan(values[at])) continue;
    levels.insert(values[at]);
    if (levels.size() > kMostLevels) return false;
    ++seen;
  }
  return count >= 3 * levels.size();
}

/// How unlike in scale and level the indices of an axis are: about 1 where they differ threefold.
double unlikeness_along(const Observations& grid, std::size_t axis) {
  std::vector<double> log_scales;
  std::vector<double> means;
  for (std::size_t i = 0; i < grid.shape()[axis]; ++i) {
    const Moments slice = moments(slice_of(grid, axis, i));
    if (slice.count < 4 || slice.deviation == 0) continue;
    log_scales.push_back(std::log(slice.deviation));
    means.push_back(slice.mean);
  }
  const Moments scales = moments(std::move(log_scales));
  if (scales.count < 2) return 0;
  return std::max(scales.deviation,
                  std::log1p(moments(std::move(means)).deviation / std::exp(scales.mean)) / 2);
}

template <class Change>
Values changed_by_quantity(const Values& values, const Shape& shape,
                           std::optional<std::size_t> axis, Change change) {
  const std::size_t run = axis ? strides(shape)[*axis] : values.size();
  const std::size_t quantities = axis ? shape[*axis] : 1;
  return values.visit([&]<class T>(std::span<const T> all) -> Values {
    std::vector<T> result(all.size());
    for (std::size_t at = 0, quantity = 0; at < all.size();
         quantity = (quantity + 1) % quantities) {
      for (std::size_t k = 0; k < run; ++k, ++at)
        result[at] = static_cast<T>(change(all[at], quantity));
    }
    return result;
  });
}

}  // namespace

std::optional<std::size_t> units_axis(const Observations& data) {
  constexpr std::size_t kMostQuantities = 2000;
  if (data.storage() == Storage::list || data.order() < 2) return {};
  for (std::size_t n = data.order(); n-- > 0;) {
    const Axis& axis = data.axes()[n];
    if (axis.ordered == true || axis.size > kMostQuantities || data.count() < 4 * axis.size)
      continue;
    // Busy and quiet sensors differ too, so anything but a table's columns must differ far more.
    const bool columns = data.order() == 2 && n == 1;
    if (unlikeness_along(data, n) < (columns ? 0.35 : 1.6)) continue;
    const Variogram variogram(data, n);
    if (axis.size < 12 || !(variogram.at(1) < 0.2 * variogram.far())) return n;
  }
  return {};
}

Units::Units(const Observations& data, std::optional<std::size_t> axis) : axis_(axis) {
  const Moments all = moments(data.values());
  for (std::size_t i = 0; i < (axis ? data.shape()[*axis] : 1); ++i) {
    const Values values = axis ? slice_of(data, *axis, i) : data.values();
    const Moments own = axis ? moments(values) : all;
    const Moments& known = own.count > 0 ? own : all;
    const bool levels = own.count > 0 && has_few_levels(values, own.count);
    means_.push_back(known.mean);
    scales_.push_back(known.deviation);
    least_.push_back(levels ? known.least : known.least >= 0 ? 0 : -kUnbounded);
    most_.push_back(levels ? known.most : kUnbounded);
  }
}

Units::Units(const ModelState& state, const Shape& shape) {
  const auto& axis = state.index("axis");
  if (!axis.empty() && axis[0] >= shape.size())
    throw InputError("the model is damaged: no such axis");
  if (!axis.empty()) axis_ = axis[0];
  const std::size_t count = axis_ ? shape[*axis_] : 1;
  means_ = state.array("means", count).copy<double>();
  scales_ = state.array("scales", count).copy<double>();
  least_ = state.array("least", count).copy<double>();
  most_ = state.array("most", count).copy<double>();
}

ModelState Units::state() const {
  std::vector<Index> axis;
  if (axis_) axis.push_back(static_cast<Index>(*axis_));
  return {.kind = "units",
          .shape = {quantities()},
          .arrays = {{"means", means_}, {"scales", scales_}, {"least", least_}, {"most", most_}},
          .indices = {{"axis", axis}}};
}

double Units::kept_in_domain(double value, std::size_t quantity) const {
  return std::min(std::max(value, least_[quantity]), most_[quantity]);
}

Values Units::standard(const Values& values, const Shape& shape) const {
  return changed_by_quantity(values, shape, axis_,
                             [&](double value, std::size_t q) { return standard(value, q); });
}

Values Units::plain(const Values& values, const Shape& shape) const {
  return changed_by_quantity(values, shape, axis_,
                             [&](double value, std::size_t q) { return plain(value, q); });
}

}  // namespace tenfill
