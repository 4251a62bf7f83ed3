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
  [[nodiscard]] const Floats& pins() const { return levels_[0].pins; }

 private:
  /// A grid with one axis halved against the level before.
  struct Level {
    Shape shape;
    std::size_t halved = 0;
    /// Empty where the next level halves another axis to the same resolution.
    Floats pins{};
    /// Where there are no pins, the correction takes the residual's place.
    Floats residual{};
    Floats correction{};
    /// The diagonal is mass · (pins + stiffness).
    double stiffness = 0;
    double mass = 1;

    [[nodiscard]] Floats& sum() { return correction.size() > 0 ? correction : residual; }
  };

  std::vector<Level> levels_;
};

}  // namespace tenfill
