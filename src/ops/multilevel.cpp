#include "ops/multilevel.hpp"

#include <algorithm>

namespace tenfill {
namespace {

/// The axes along which the grid is now stiffest.
std::vector<std::size_t> axes_to_halve(const Shape& shape, const std::vector<double>& weights) {
  double stiffest = 0;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (shape[n] > 2) stiffest = std::max(stiffest, weights[n]);
  }
  std::vector<std::size_t> axes;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (shape[n] > 2 && weights[n] > 0.3 * stiffest) axes.push_back(n);
  }
  return axes;
}

}  // namespace

Multilevel::Multilevel(Shape shape, std::vector<double> weights, double tension, Floats pins) {
  // A B-spline's sum of squares is this share of its sum, along each axis.
  constexpr double kSplineMass = 0.58;
  std::vector<bool> spline(shape.size(), false);
  double mass = 1;
  double volume = 1;
  levels_.push_back({shape, 0, std::move(pins)});
  for (;;) {
    double slope = 0;
    for (std::size_t n = 0; n < shape.size(); ++n) slope += shape[n] > 1 ? 2 * weights[n] : 0;
    levels_.back().stiffness = volume * ((volume > 1 ? 2 : 1.25) * slope * slope + tension * slope);
    levels_.back().mass = mass;

    const auto axes = axes_to_halve(shape, weights);
    if (axes.empty()) return;
    for (const std::size_t n : axes) {
      const Shape finer = shape;
      shape[n] = (shape[n] + 1) / 2;
      Level& last = levels_.back();
      Level level{shape, n, {last.pins.device(), cell_count(shape)}};
      ops::coarsen_along(finer, n, last.pins, level.pins);
      if (n != axes.front()) last.pins = {};
      level.residual = level.pins.blank();
      if (n == axes.back()) level.correction = level.pins.blank();
      levels_.push_back(std::move(level));
      weights[n] /= 4;
      volume *= 2;
      if (!spline[n]) mass *= kSplineMass;
      spline[n] = true;
    }
  }
}

void Multilevel::apply(const Floats& in, Floats& out) {
  const auto residual = [&](std::size_t l) -> const Floats& {
    return l == 0 ? in : levels_[l].residual;
  };
  for (std::size_t l = 1; l < levels_.size(); ++l) {
    ops::coarsen_along(levels_[l - 1].shape, levels_[l].halved, residual(l - 1),
                       levels_[l].residual);
  }
  for (std::size_t l = levels_.size(); l-- > 0;) {
    Floats& sum = l == 0 ? out : levels_[l].sum();
    if (l + 1 < levels_.size()) {
      ops::refine_along(levels_[l].shape, levels_[l + 1].halved, levels_[l + 1].sum(), sum);
    } else {
      ops::fill(sum, 0);
    }
    const Level& level = levels_[l];
    if (level.pins.size() > 0)
      ops::add_quotient(sum, residual(l), level.pins, level.stiffness, 1 / level.mass);
  }
}

}  // namespace tenfill
