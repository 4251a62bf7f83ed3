#include "problem/units.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/state.hpp"
#include "problem/kinds.hpp"
#include "problem/profile.hpp"
#include "problem/structure.hpp"

namespace tenfill {

namespace {

/// How the indices of an axis differ in scale and level.
struct Unlikeness {
  Unlikeness(const Observations& data, std::size_t axis) {
    std::vector<double> log_scales;
    std::vector<double> means;
    std::vector<double> steps;
    for (const Moments& slice : moments_along(data, axis)) {
      if (slice.count < 4 || slice.deviation == 0) continue;
      if (!means.empty()) steps.push_back(std::log(slice.deviation) - log_scales.back());
      log_scales.push_back(std::log(slice.deviation));
      means.push_back(slice.mean);
    }
    const Moments scales = moments(std::move(log_scales));
    if (scales.count < 2) return;
    overall = std::max(scales.deviation,
                       std::log1p(moments(std::move(means)).deviation / std::exp(scales.mean)) / 2);
    of_neighbours = moments(std::move(steps)).rms;
  }

  /// About 1 where they differ threefold.
  double overall = 0;
  /// The same for the scales of indices that are next to each other.
  double of_neighbours = 0;
};

}  // namespace

std::optional<std::size_t> units_axis(const Observations& data) {
  constexpr std::size_t kMostQuantities = 2000;
  const bool dense = data.storage() == Storage::dense;
  Shape order(data.order() > 1 ? data.order() : 0);
  std::iota(order.rbegin(), order.rend(), 0);
  // A table on its side has its quantities along the shorter axis.
  const bool table = dense && data.order() == 2 && !is_sparse_matrix(data);
  const bool wide = table && data.shape()[1] > 2 * data.shape()[0];
  if (wide) order = {0, 1};
  std::optional<std::size_t> found;
  double most = 0;
  for (const std::size_t n : order) {
    const Axis& axis = data.axes()[n];
    if (axis.ordered == true || axis.size > kMostQuantities || data.count() < 4 * axis.size)
      continue;
    // Busy and quiet sensors differ too, and a few values differ by chance, so anything but the
    // long columns of a table must differ far more.
    const bool columns = table && (wide ? n == 0 || data.shape()[0] >= 20 : n == 1);
    const Unlikeness unlikeness(data, n);
    if (unlikeness.overall < std::max(columns ? 0.35 : 1.6, most)) continue;
    // One quantity may grow or fade along a spectrum, but not by leaps.
    if (dense && axis.size >= 12 && unlikeness.of_neighbours < 0.5) {
      const Variogram variogram(data, n);
      if (variogram.at(1) < 0.2 * variogram.far()) continue;
    }
    found = n;
    most = unlikeness.overall;
    if (!wide) break;
  }
  return found;
}

Units::Units(const Observations& data) : axis_(data.schema().axis) {
  std::vector<Variable> variables = data.schema().variables;
  if (variables.empty()) {
    const Domain domain = number_domain(tallies_of(data)[0]);
    variables = {{.least = domain.least, .most = domain.most}};
  }
  std::vector<Moments> each =
      axis_ ? moments_along(data, *axis_) : std::vector{moments(data.values())};
  if (std::ranges::count(each, 0, &Moments::count) > 0) {
    const Moments all = moments(data.values());
    for (Moments& own : each) own = own.count > 0 ? own : all;
  }
  for (Index q = 0; q < each.size(); ++q) {
    means_.push_back(each[q].mean);
    scales_.push_back(each[q].deviation);
    least_.push_back(variables[q].least);
    most_.push_back(variables[q].most);
    variables_.push_back(q - static_cast<Index>(std::min<std::size_t>(variables[q].part, q)));
    if (variables_[q] != q) scales_[variables_[q]] = std::hypot(scales_[variables_[q]], scales_[q]);
  }
  for (std::size_t q = 0; q < each.size(); ++q) scales_[q] = scales_[variables_[q]];
  find_supports(data, variables);
  lowest_.assign(each.size(), HUGE_VAL);
  highest_.assign(each.size(), -HUGE_VAL);
  take_in(data, each);
}

void Units::take_in(const Observations& data, std::span<const Moments> each) {
  // In time, a trend may go on for as long as it has lasted.
  const double margin = std::ranges::any_of(data.axes(), &Axis::time) ? 1 : 0.15;
  for (std::size_t q = 0; q < std::min(each.size(), lowest_.size()); ++q) {
    if (each[q].count == 0) continue;
    const double room = margin * (each[q].most - each[q].least);
    lowest_[q] = std::min(lowest_[q], each[q].least - room);
    highest_[q] = std::max(highest_[q], each[q].most + room);
  }
}

Units Units::with_range_of(const Observations& data) const {
  Units wider = *this;
  wider.take_in(data, axis_ ? moments_along(data, *axis_) : std::vector{moments(data.values())});
  return wider;
}

void Units::find_supports(const Observations& data, const std::vector<Variable>& variables) {
  struct Counts {
    std::size_t all = 0, least = 0, most = 0;
  };
  std::vector<Counts> counts(quantities());
  const auto count = [&](auto& own, std::size_t /*at*/, std::size_t q, double value) {
    own[q].all += std::isnan(value) ? 0 : 1;
    own[q].least += value == least_[q] ? 1 : 0;
    own[q].most += value == most_[q] ? 1 : 0;
  };
  for (const auto& block : scan_values(data, counts, count)) {
    for (std::size_t q = 0; q < block.size(); ++q) {
      counts[q] = {counts[q].all + block[q].all, counts[q].least + block[q].least,
                   counts[q].most + block[q].most};
    }
  }
  for (std::size_t q = 0; q < quantities(); ++q) {
    Support support = Support::open;
    if (means_[q] - least_[q] < 2 * scales_[q] && variables[q].kind != Kind::circular) {
      support = 20 * counts[q].least > counts[q].all ? Support::floored : Support::amount;
    }
    if (variables[q].kind == Kind::ordinal) support = Support::open;
    if (counts[q].all > 0 && counts[q].least + counts[q].most == counts[q].all)
      support = Support::binary;
    if (variables[q].kind == Kind::category) support = Support::level;
    supports_.push_back(static_cast<Index>(support));
  }
}

Units::Units(const ModelState& state, const Shape& shape) {
  const auto& axis = state.index("axis");
  require_whole(axis.empty() || axis[0] < shape.size(), "axis of units");
  if (!axis.empty()) axis_ = axis[0];
  const std::size_t count = axis_ ? shape[*axis_] : 1;
  means_ = state.array("means", count).copy<double>();
  scales_ = state.array("scales", count).copy<double>();
  least_ = state.array("least", count).copy<double>();
  most_ = state.array("most", count).copy<double>();
  if (state.arrays.contains("lowest") && !state.array("lowest").empty()) {
    lowest_ = state.array("lowest", count).copy<double>();
    highest_ = state.array("highest", count).copy<double>();
  }
  variables_ = state.index("variables", count);
  supports_ = state.index("supports", count);
  require_whole(std::ranges::max(variables_) < count, "variables");
}

ModelState Units::state() const {
  std::vector<Index> axis;
  if (axis_) axis.push_back(static_cast<Index>(*axis_));
  return {.kind = "units",
          .shape = {quantities()},
          .arrays = {{"means", means_},
                     {"scales", scales_},
                     {"least", least_},
                     {"most", most_},
                     {"lowest", lowest_},
                     {"highest", highest_}},
          .indices = {{"axis", axis}, {"variables", variables_}, {"supports", supports_}}};
}

Buffer<float> Units::standard(const Observations& data) const {
  return map_values<float>(data, [&](std::size_t q, double value) { return standard(value, q); });
}

void Units::widen(const Schema& schema) {
  for (std::size_t q = 0; schema.variables.size() == quantities() && q < quantities(); ++q) {
    const Variable& variable = schema.variables[q];
    if (variable.kind != Kind::number) continue;
    if (variable.least < least_[q]) supports_[q] = static_cast<Index>(Support::open);
    least_[q] = std::min(least_[q], variable.least);
    most_[q] = std::max(most_[q], variable.most);
  }
}

void Units::keep_origin(std::size_t quantity, double scale) {
  means_[quantity] = 0;
  scales_[quantity] = scale;
}

}  // namespace tenfill
