#include "ops/conjugate_gradients.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenfill {

ConjugateGradients::ConjugateGradients(const Backend* device, std::size_t size, LinearMap matrix,
                                       LinearMap preconditioner)
    : matrix_(std::move(matrix)),
      preconditioner_(std::move(preconditioner)),
      residual_(device, size),
      direction_(device, size),
      image_(device, size) {}

void ConjugateGradients::solve(Floats& x, const Floats& b, const Limits& limits) {
  // The residual is kept as A·x − b, so steps go against the direction.
  matrix_(x, residual_);
  ops::combine(residual_, 1, -1, b);
  iterate(x, limits);
}

Floats ConjugateGradients::solve_from_zero(const Floats& b, const Limits& limits) {
  Floats x = ops::constant(b.device(), b.size(), 0);
  ops::fill(residual_, 0);
  ops::combine(residual_, 1, -1, b);
  iterate(x, limits);
  return x;
}

void ConjugateGradients::iterate(Floats& x, const Limits& limits) {
  preconditioner_(residual_, direction_);
  double size = ops::dot(residual_, direction_);
  const double enough = std::max(size * limits.tolerance * limits.tolerance, limits.residual);
  bool was_small = false;
  for (int step = 1; size > enough && size > 0; ++step) {
    matrix_(direction_, image_);
    const double curvature = ops::dot(direction_, image_);
    if (!(curvature > 0)) return;
    const double length = size / curvature;
    ops::combine(x, 1, -length, direction_);
    const bool small =
        limits.move > 0 && length * length * ops::dot(direction_, direction_) < limits.move;
    if (step >= limits.steps || (std::exchange(was_small, small) && small)) return;
    ops::combine(residual_, 1, -length, image_);
    preconditioner_(residual_, image_);
    const double next = ops::dot(residual_, image_);
    ops::combine(direction_, next / size, 1, image_);
    size = next;
  }
}

}  // namespace tenfill
