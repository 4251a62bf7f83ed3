#pragma once

#include "methods/factor/penalised.hpp"

namespace tenfill::factor {

/// Gradient descent on a model of one CP term. All axes step from the same point.
class Descent {
 public:
  /// With `sigmoid`, the entries are sigmoid(x), and it is x that steps.
  Descent(Penalised& fit, bool sigmoid);

  /// x ← x − step·gradient, whatever that does to the cost.
  [[nodiscard]] Step plain_step(double step);

  /// A step with momentum, scaled for each row by its curvature. Its length is halved until the
  /// cost does not rise, and grows again afterwards.
  [[nodiscard]] Step searched_step();

  /// Minus the gradient of the cost by x, at the present point.
  [[nodiscard]] const FactorMatrix& downhill(std::size_t axis) const { return downhill_[axis]; }

 private:
  /// Sets `downhill` and gives the sum of the squared errors.
  double evaluate(std::vector<FactorMatrix>& downhill);
  /// Sets the model's entries from x + move.
  void place();
  void accept();
  /// move ← keep·move + step·downhill, over each row's curvature if `scaled`.
  void aim(double step, float keep, bool scaled);
  /// The mean of ‖z‖² over the cells, as if their indices were independent.
  [[nodiscard]] std::vector<double> typical_squares() const;

  Penalised& fit_;
  bool sigmoid_;
  std::vector<FactorMatrix> x_;
  std::vector<FactorMatrix> move_;
  std::vector<FactorMatrix> downhill_;
  std::vector<FactorMatrix> next_downhill_;
  double squares_ = 0;
  double length_ = 0.25;
};

}  // namespace tenfill::factor
