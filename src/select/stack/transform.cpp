#include "select/stack/transform.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/memory.hpp"
#include "core/state.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/registry.hpp"
#include "problem/tally.hpp"
#include "problem/totals.hpp"

namespace tenfill {
namespace {

/// The running totals of which most steps have a known increment.
std::vector<Index> totals_with_increments(const Observations& data) {
  std::vector<Index> found;
  const auto& variables = data.schema().variables;
  const std::size_t width = data.values().size() / data.shape()[0];
  for (Index v = 0; v < variables.size() && data.storage() == Storage::dense; ++v) {
    if (variables[v].kind != Kind::cumulative || !data.axes()[0].coordinates.empty()) continue;
    std::size_t known = 0;
    std::size_t pairs = 0;
    for (std::size_t at = width + v; at < data.values().size(); at += variables.size()) {
      known += std::isnan(data.values()[at]) ? 0 : 1;
      pairs += std::isnan(data.values()[at] - data.values()[at - width]) ? 0 : 1;
    }
    if (3 * pairs > known) found.push_back(v);
  }
  return found;
}

Restart restart_of(const Observations& data, Index v) {
  const auto& variables = data.schema().variables;
  return v < variables.size() ? variables[v].restart : Restart();
}

}  // namespace

Transform::Transform(const Observations& data, std::vector<double> powers)
    : powers_(std::move(powers)), increments_(totals_with_increments(data)) {
  constexpr double kFarFromZero = 12;
  const Schema& schema = data.schema();
  largest_.assign(powers_.size(), HUGE_VAL);
  if (data.storage() == Storage::list && !schema.axis) return;
  const Observations changed = warped(data);
  // A wild logarithm must not explode, yet a record flood may well be twice the largest one seen.
  if (has_logarithms())
    std::ranges::transform(
        moments_along(changed, *schema.axis), largest_.begin(),
        [](const Moments& own) { return own.count > 0 ? own.most + 0.2 + own.deviation / 2 : 0; });
  Units& units = units_.emplace(changed);
  for (std::size_t q = 0; q < units.quantities(); ++q) {
    if (units.support(q) == Units::Support::level) units.keep_origin(q, 1);
  }
  // One amount keeps its 0, which is what makes it a product of its axes.
  const double size = std::hypot(units.plain(0, 0), units.scale(0));
  if (!schema.axis && size <= kFarFromZero * units.scale(0)) units.keep_origin(0, size);
}

Transform::Transform(const ModelState& state, const Shape& shape)
    : increments_(state.index("increments")),
      keeps_spreads_(state.indices.contains("keeps_spreads")) {
  if (!state.parts.empty()) units_.emplace(state.part(0), shape);
  powers_ = state.array("powers", units_ ? units_->quantities() : 1).copy<double>();
  largest_ = state.array("largest", powers_.size()).copy<double>();
  require_whole(std::ranges::all_of(increments_, [&](Index v) { return v < powers_.size(); }),
                "running totals");
}

ModelState Transform::state() const {
  ModelState state{.kind = "transform",
                   .shape = {1},
                   .arrays = {{"powers", powers_}, {"largest", largest_}},
                   .indices = {{"increments", increments_}}};
  if (keeps_spreads_) state.indices["keeps_spreads"] = {1};
  if (units_) state.parts.push_back(units_->state());
  return state;
}

bool Transform::has_logarithms() const { return std::ranges::count(powers_, 0.0) > 0; }

bool Transform::is_linear() const {
  return std::ranges::count(powers_, 1.0) == std::ssize(powers_);
}

Observations Transform::warped(const Observations& data) const {
  if (increments_.empty() && is_linear()) return data;
  return data.values().visit([&]<class T>(std::span<const T> given) {
    Buffer<T> all = map_values<T>(data, [&](std::size_t v, double value) {
      if (powers_[v] == 0) return value > 0 ? std::log(value) : kNaN;
      return powers_[v] == 0.5 ? std::sqrt(std::max(value, 0.0)) : value;
    });
    const std::size_t width = all.size() / data.shape()[0];
    for (const Index v : increments_) {
      const auto starts = restart_steps(data.axes()[0], restart_of(data, v));
      for (std::size_t at = v; at < all.size(); at += powers_.size()) {
        const T before = starts[at / width] ? 0 : at < width ? T(kNaN) : given[at - width];
        all[at] = given[at] < before ? T(kNaN) : given[at] - before;
      }
    }
    return data.with_values(std::move(all));
  });
}

Observations Transform::forward(const Observations& data) const {
  Observations changed = warped(data);
  if (!units_) return changed;
  Schema schema = data.schema();
  for (std::size_t v = 0; v < schema.variables.size(); ++v) {
    Variable& variable = schema.variables[v];
    const bool summed = std::ranges::count(increments_, v) > 0;
    if (summed)
      variable = {
          .name = variable.name, .kind = Kind::number, .driver = variable.driver, .least = 0};
    for (double* limit : {&variable.least, &variable.most}) {
      const double value = powers_[v] == 1   ? *limit
                           : powers_[v] == 0 ? std::log(*limit)
                                             : std::sqrt(*limit);
      *limit = std::isfinite(value)       ? units_->standard(value, v)
               : limit == &variable.least ? -HUGE_VAL
                                          : HUGE_VAL;
    }
  }
  return changed.with_values(units_->standard(changed)).with_schema(std::move(schema));
}

Values Transform::as_start(const Observations& data, const Values& fill) const {
  std::vector<float> start = forward(data.with_values(fill)).values().copy<float>();
  for (float& value : start) value = std::isnan(value) ? 0 : value;
  return start;
}

std::vector<double> Transform::back(std::vector<double> values, std::span<const double> spreads,
                                    const Cells& cells) const {
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t q = units_ ? units_->quantity(cells, k) : 0;
    double& value = values[k];
    if (units_) value = units_->plain(value, q);
    if (powers_[q] == 0.5) value = value < 0 ? 0 : value * value;
    if (powers_[q] != 0) continue;
    const double spread =
        spreads.empty() || !units_ ? 0 : std::min(spreads[k] * units_->scale(q), 1.0);
    value = std::exp(std::min(value + spread * spread / 2, largest_[q]));
  }
  return values;
}

std::vector<double> Transform::slopes(std::span<const double> values, const Cells& cells) const {
  std::vector<double> slopes = back({values.begin(), values.end()}, {}, cells);
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    const std::size_t q = units_ ? units_->quantity(cells, k) : 0;
    const double scale = units_ ? units_->scale(q) : 1;
    slopes[k] = scale * (powers_[q] == 1   ? 1
                         : powers_[q] == 0 ? slopes[k]
                                           : 2 * std::sqrt(slopes[k]) + 0.1 * scale);
  }
  return slopes;
}

std::vector<double> Transform::running_totals(const Observations& data,
                                              std::vector<double> increments,
                                              std::vector<double>& spreads) const {
  const Values& given = data.values();
  std::vector<std::optional<Restart>> totals(powers_.size());
  for (const Index v : increments_) totals[v] = restart_of(data, v);
  for_each_climb(data, totals, [&](const Climb& climb) {
    const auto& [first, step, length, before, after] = climb;
    // Sums from the step before the gap, up to each of its steps and to the reading after.
    std::vector<double> sums{0};
    std::vector<double> variances{0};
    for (std::size_t k = 0; k < length + (std::isnan(after) ? 0 : 1); ++k) {
      const std::size_t at = first + k * step;
      sums.push_back(sums.back() +
                     std::max(increments[at], 1e-6 * units_->scale(first % totals.size())));
      variances.push_back(variances.back() + (spreads.empty() ? 0 : spreads[at] * spreads[at]));
    }
    const bool bridged = after >= before;
    const double stretch = bridged && sums.back() > 0 ? (after - before) / sums.back() : 1;
    for (std::size_t k = 1; k <= length; ++k) {
      const std::size_t at = first + (k - 1) * step;
      const double rest = variances.back() - variances[k];
      const bool forwards = !std::isnan(before);
      increments[at] = forwards            ? before + stretch * sums[k]
                       : std::isnan(after) ? sums[k]
                                           : after - (sums.back() - sums[k]);
      if (spreads.empty()) continue;
      spreads[at] = std::sqrt(!forwards             ? rest
                              : bridged && rest > 0 ? variances[k] * rest / variances.back()
                                                    : variances[k]);
    }
  });
  for (const Index v : increments_) {
    for (std::size_t at = v; at < given.size(); at += powers_.size())
      increments[at] = std::isnan(given[at]) ? increments[at] : given[at];
  }
  return increments;
}

TransformedModel::TransformedModel(std::shared_ptr<const Posterior> inner, Transform transform,
                                   const Observations& data)
    : Model(inner->shape()), inner_(std::move(inner)), transform_(std::move(transform)) {
  if (fitted() != nullptr) summary = fitted()->summary;
  if (!transform_.has_increments() || data.order() == 0) return;
  std::vector<std::size_t> offsets(data.values().size());
  std::iota(offsets.begin(), offsets.end(), 0);
  const Cells cells = Cells::at_offsets(shape(), offsets);
  std::vector<double> spreads = TransformedModel::spread(cells);
  totals_ = transform_.running_totals(data, TransformedModel::predict(cells), spreads);
  total_spreads_ = std::move(spreads);
}

std::vector<double> TransformedModel::predict(const Cells& cells) const {
  if (!totals_.empty()) return read_grid(shape(), totals_, cells);
  return transform_.back(
      inner_->predict(cells),
      transform_.has_logarithms() ? inner_->spread(cells) : std::vector<double>(), cells);
}

std::vector<double> TransformedModel::spread(const Cells& cells) const {
  if (!total_spreads_.empty()) return read_grid(shape(), total_spreads_, cells);
  std::vector<double> spreads = inner_->spread(cells);
  if (spreads.empty() || transform_.keeps_spreads()) return spreads;
  const auto slopes = transform_.slopes(
      transform_.is_linear() ? std::vector<double>(cells.size()) : inner_->predict(cells), cells);
  for (std::size_t k = 0; k < spreads.size(); ++k) spreads[k] *= slopes[k];
  return spreads;
}

std::vector<double> TransformedModel::draw(const Cells& cells, std::uint64_t seed) const {
  std::vector<double> drawn = inner_->draw(cells, seed);
  if (drawn.empty()) return drawn;
  const auto means = inner_->predict(cells);
  const auto slopes = transform_.slopes(means, cells);
  const auto values = predict(cells);
  for (std::size_t k = 0; k < drawn.size(); ++k)
    drawn[k] = values[k] + slopes[k] * (drawn[k] - means[k]);
  return drawn;
}

Values TransformedModel::grid() const { return totals_.empty() ? Model::grid() : totals_; }

std::unique_ptr<Posterior> TransformedModel::condition(const Observations& data,
                                                       const FitContext& context) const {
  if (fitted() == nullptr) return Model::condition(data, context);
  return std::make_unique<TransformedModel>(fitted()->condition(transform_.forward(data), context),
                                            transform_, data);
}

ModelState TransformedModel::state() const {
  require_whole(fitted() != nullptr, "parameters");
  return {
      .kind = "transformed", .shape = shape(), .parts = {fitted()->state(), transform_.state()}};
}

std::unique_ptr<Model> restore_member(const ModelState& state) {
  if (state.kind != "transformed") return restore_base_model(state);
  std::shared_ptr<const Model> inner = restore_base_model(state.part(0));
  Transform transform(state.part(1), inner->shape());
  return std::make_unique<TransformedModel>(std::move(inner), std::move(transform), Observations());
}

}  // namespace tenfill
