#pragma once

#include "ops/grids.hpp"

namespace tenfill {

/// An additive multilevel preconditioner (Bramble, Pasciak and Xu 1990) for
/// L² + tension·L + diag(pins), with L as in `laplacian`. It lets conjugate gradients cross a wide
/// gap in a few steps, where they would otherwise need about its width squared.
class Multilevel {
 public:
  Multilevel(Shape shape, std::vector<double> weights, double tension, Floats pins);

  void apply(const Floats& in, Floats& out);

 private:
  /// A grid with one axis halved against the level before.
  struct Level {
    Shape shape;
    std::size_t halved = 0;
    /// Empty where the next level halves another axis to the same resolution.
    Floats inverse_diagonal{};
    Floats residual{};
    Floats correction{};
  };

  std::vector<Level> levels_;
};

}  // namespace tenfill
