#pragma once

#include <functional>

#include "kernels/field/vectors.hpp"

namespace tenfill {

/// Sets `out`, which has the size of `in`, to a symmetric matrix times `in`.
using FieldMap = std::function<void(const Field& in, Field& out)>;

/// Solves A·x = b by preconditioned conjugate gradients, keeping its work space between solves.
/// Cells that the preconditioner sets to 0 stay as they are: that is how observed cells are held.
class ConjugateGradients {
 public:
  ConjugateGradients(std::size_t size, FieldMap matrix, FieldMap preconditioner);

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

  /// Improves `x`. An empty `b` is 0.
  void solve(Field& x, std::span<const float> b, const Limits& limits);

  /// The same from x = 0, which spares a product.
  [[nodiscard]] Field solve_from_zero(std::span<const float> b, const Limits& limits);

  /// For a caller that has its own way to A·x − b: it writes that here, and then calls `iterate`.
  [[nodiscard]] Field& residual() { return residual_; }
  void iterate(Field& x, const Limits& limits);

 private:
  FieldMap matrix_;
  FieldMap preconditioner_;
  Field residual_;
  Field direction_;
  Field image_;
};

}  // namespace tenfill
