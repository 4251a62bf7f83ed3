#include "kernels/field/conjugate_gradients.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenfill {

ConjugateGradients::ConjugateGradients(std::size_t size, FieldMap matrix, FieldMap preconditioner)
    : matrix_(std::move(matrix)),
      preconditioner_(std::move(preconditioner)),
      residual_(size),
      direction_(size),
      image_(size) {}

void ConjugateGradients::solve(Field& x, std::span<const float> b, const Limits& limits) {
  // The residual is kept as A·x − b, so steps go against the direction.
  matrix_(x, residual_);
  if (!b.empty()) add_scaled(residual_, -1, b);
  iterate(x, limits);
}

Field ConjugateGradients::solve_from_zero(std::span<const float> b, const Limits& limits) {
  Field x(b.size(), 0);
  for_each_cell(b.size(), [b, to = residual_.data()](std::size_t k) { to[k] = -b[k]; });
  iterate(x, limits);
  return x;
}

void ConjugateGradients::iterate(Field& x, const Limits& limits) {
  preconditioner_(residual_, direction_);
  double size = dot(residual_, direction_);
  const double enough = std::max(size * limits.tolerance * limits.tolerance, limits.residual);
  bool was_small = false;
  for (int step = 1; size > enough && size > 0; ++step) {
    matrix_(direction_, image_);
    const double curvature = dot(direction_, image_);
    if (!(curvature > 0)) return;
    add_scaled(x, -size / curvature, direction_);
    const bool small = limits.move > 0 &&
                       std::pow(size / curvature, 2) * dot(direction_, direction_) < limits.move;
    if (step >= limits.steps || (std::exchange(was_small, small) && small)) return;
    add_scaled(residual_, -size / curvature, image_);
    preconditioner_(residual_, image_);
    const double next = dot(residual_, image_);
    const auto keep = static_cast<float>(next / size);
    for_each_cell(x.size(), [keep, to = direction_.data(), from = image_.data()](std::size_t k) {
      to[k] = from[k] + keep * to[k];
    });
    size = next;
  }
}

}  // namespace tenfill
