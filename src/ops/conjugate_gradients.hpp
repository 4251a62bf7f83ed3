#pragma once

#include <functional>

#include "ops/cells.hpp"

namespace tenfill {

/// Sets `out`, which has the size of `in`, to a symmetric matrix times `in`.
using LinearMap = std::function<void(const Floats& in, Floats& out)>;

/// Solves A·x = b by preconditioned conjugate gradients, keeping its work space between solves.
class ConjugateGradients {
 public:
  ConjugateGradients(const Backend* device, std::size_t size, LinearMap matrix,
                     LinearMap preconditioner);

  /// When to stop: after `steps`, or once any of the others holds.
  struct Limits {
    int steps = 1;
    /// The residual has shrunk by this factor.
    double tolerance = 1e-5;
    /// Its preconditioned square is under this.
    double residual = 0;
    /// Two steps in a row have a squared length under this.
    double move = 0;
  };

  /// Improves `x`.
  void solve(Floats& x, const Floats& b, const Limits& limits);

  /// The same from x = 0, which spares a product.
  [[nodiscard]] Floats solve_from_zero(const Floats& b, const Limits& limits);

  /// For a caller that has its own way to A·x − b: it writes that here, and then calls `iterate`.
  [[nodiscard]] Floats& residual() { return residual_; }
  void iterate(Floats& x, const Limits& limits);

 private:
  LinearMap matrix_;
  LinearMap preconditioner_;
  Floats residual_;
  Floats direction_;
  Floats image_;
};

}  // namespace tenfill
