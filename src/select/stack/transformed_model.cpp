#include "select/stack/transformed_model.hpp"

#include <cmath>

#include "methods/common/registry.hpp"

namespace tenfill {
namespace {

template <class T>
T raised(T value, double power) {
  if (power == 1) return value;
  value = value < 0 ? 0 : value;
  if (power == 0.5) return std::sqrt(value);
  return power == 2 ? value * value : std::pow(value, static_cast<T>(power));
}

Values all_raised(const Values& values, double power) {
  if (power == 1) return values;
  return values.visit([&]<class T>(std::span<const T> all) -> Values {
    std::vector<T> result(all.size());
    for (std::size_t k = 0; k < all.size(); ++k) result[k] = raised(all[k], power);
    return result;
  });
}

}  // namespace

Transform::Transform(const Observations& data, double power, std::optional<std::size_t> units)
    : power_(power) {
  if (units) units_.emplace(data.with_values(all_raised(data.values(), power)), units);
}

Transform::Transform(const ModelState& state, const Shape& shape)
    : power_(state.array("power", 1)[0]) {
  if (!state.parts.empty()) units_.emplace(state.part(0), shape);
}

ModelState Transform::state() const {
  ModelState state{.kind = "transform", .shape = {1}, .arrays = {{"power", std::vector{power_}}}};
  if (units_) state.parts.push_back(units_->state());
  return state;
}

Values Transform::forward(const Values& values, const Shape& shape) const {
  const Values powers = all_raised(values, power_);
  return units_ ? units_->standard(powers, shape) : powers;
}

Values Transform::back(const Values& grid, const Shape& shape) const {
  return all_raised(units_ ? units_->plain(grid, shape) : grid, 1 / power_);
}

std::vector<double> Transform::back(std::vector<double> values, const Cells& cells) const {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (units_) values[k] = units_->plain(values[k], units_->quantity(cells, k));
    values[k] = raised(values[k], 1 / power_);
  }
  return values;
}

TransformedModel::TransformedModel(std::unique_ptr<Model> inner, Transform transform)
    : Model(inner->shape()), inner_(std::move(inner)), transform_(std::move(transform)) {
  summary = inner_->summary;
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
