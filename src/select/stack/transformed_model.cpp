#include "select/stack/transformed_model.hpp"

#include <cmath>

#include "core/moments.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/registry.hpp"

namespace tenfill {
namespace {

double raised(double value, double power) {
  if (power == 1) return value;
  value = value < 0 ? 0 : value;
  return power == 0.5 ? std::sqrt(value) : power == 2 ? value * value : std::pow(value, power);
}

/// (before · values)^power · after.
Values all_raised(const Values& values, double before, double power, double after) {
  std::vector<double> all = values.copy<double>();
  for (double& value : all) value = raised(before * value, power) * after;
  return all;
}

}  // namespace

Transform::Transform(const Observations& data, double power, std::optional<std::size_t> units)
    : power_(power) {
  if (data.storage() == Storage::list) return;
  constexpr double kFarFromZero = 12;
  const Values powers = power == 1 ? data.values() : all_raised(data.values(), 1, power, 1);
  const Moments size = moments(powers);
  if (units || size.rms > kFarFromZero * size.deviation)
    units_.emplace(data.with_values(powers), units);
  scale_ = units_ || size.rms == 0 ? 1 : size.rms;
}

Transform::Transform(const ModelState& state, const Shape& shape)
    : power_(state.array("power", 1)[0]) {
  if (state.arrays.contains("scale")) scale_ = state.array("scale", 1)[0];
  if (!state.parts.empty()) units_.emplace(state.part(0), shape);
}

ModelState Transform::state() const {
  ModelState state{.kind = "transform", .shape = {1}, .arrays = {{"power", std::vector{power_}}}};
  if (scale_) state.arrays["scale"] = std::vector{*scale_};
  if (units_) state.parts.push_back(units_->state());
  return state;
}

Values Transform::forward(const Values& values, const Shape& shape) const {
  const Values powers = all_raised(values, 1, power_, 1 / scale_.value_or(1));
  return (units_ ? units_->standard(powers, shape) : powers)
      .to(scale_ ? Precision::float32 : values.precision());
}

Values Transform::back(const Values& grid, const Shape& shape) const {
  return all_raised(units_ ? units_->plain(grid.to(Precision::float64), shape) : grid,
                    scale_.value_or(1), 1 / power_, 1);
}

std::vector<double> Transform::back(std::vector<double> values, const Cells& cells) const {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (units_) values[k] = units_->plain(values[k], units_->quantity(cells, k));
    values[k] = raised(scale_.value_or(1) * values[k], 1 / power_);
  }
  return values;
}

TransformedModel::TransformedModel(std::unique_ptr<Model> inner, Transform transform)
    : Model(inner->shape()), inner_(std::move(inner)), transform_(std::move(transform)) {
  summary = inner_->summary;
}

std::unique_ptr<Posterior> TransformedModel::condition(const Observations& data,
                                                       const FitContext& context) const {
  const auto inner =
      inner_->condition(data.with_values(transform_.forward(data.values(), data.shape())), context);
  return std::make_unique<GridPosterior>(data.shape(),
                                         transform_.back(inner->grid(), data.shape()));
}

std::vector<double> TransformedModel::predict(const Cells& cells) const {
  return transform_.back(inner_->predict(cells), cells);
}

Values TransformedModel::grid() const { return transform_.back(inner_->grid(), shape()); }

ModelState TransformedModel::state() const {
  return {.kind = "transformed", .shape = shape(), .parts = {inner_->state(), transform_.state()}};
}

std::unique_ptr<Model> restore_member(const ModelState& state) {
  if (state.kind != "transformed") return restore_base_model(state);
  auto inner = restore_base_model(state.part(0));
  Transform transform(state.part(1), inner->shape());
  return std::make_unique<TransformedModel>(std::move(inner), std::move(transform));
}

}  // namespace tenfill
