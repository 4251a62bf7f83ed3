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

  /// Improves `x` for at most `steps`, or until the residual has shrunk by `tolerance`. An empty
  /// `b` is 0.
  void solve(Field& x, std::span<const float> b, int steps, double tolerance = 1e-5);

  /// The same from x = 0, which spares a product.
  [[nodiscard]] Field solve_from_zero(std::span<const float> b, int steps, double tolerance);

  /// For a caller that has its own way to A·x − b: it writes that here, and then calls `iterate`.
  [[nodiscard]] Field& residual() { return residual_; }
  /// That also ends once the preconditioned square of the residual is under `small`.
  void iterate(Field& x, int steps, double tolerance, double small = 0);

 private:
  FieldMap matrix_;
  FieldMap preconditioner_;
  Field residual_;
  Field direction_;
  Field image_;
};

}  // namespace tenfill
