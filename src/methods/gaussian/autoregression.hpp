#pragma once

#include "kernels/field/vectors.hpp"
#include "kernels/owned_matrix.hpp"

namespace tenfill {

/// x(t) = Σₗ Aₗ·x(t − l) + noise with a full covariance, on a grid of sensors × time.
/// The first lags.back() steps have no equation of their own.
class Autoregression {
 public:
  /// `lags` rise from 1 or more.
  Autoregression(std::size_t sensors, std::size_t steps, std::vector<std::size_t> lags);

  /// Regresses each sensor on its own past, and what that leaves on all sensors' pasts with this
  /// ridge. With `tails` above 0, the noise of a step is Student's t with that many degrees of
  /// freedom, so that wild steps count for less.
  void learn(const Field& grid, double ridge, double tails);

  void apply_precision(const Field& in, Field& out);

  /// Turns white noise of unit variance into noise whose covariance is the precision.
  void colour(const Field& white, Field& out);

  /// The diagonal of the precision.
  void diagonal(Field& out) const;

 private:
  /// All sensors over the steps that have an equation, `lag` steps earlier.
  template <class T>
  [[nodiscard]] MatrixView<T> lagged(T* grid, std::size_t lag) const {
    return {grid + lags_.back() - lag, sensors_, weights_.size(), steps_};
  }
  [[nodiscard]] Matrix<double> lagged_gram(const Field& grid) const;
  /// Sets `noise_` to the whitened noise that `grid` implies.
  void whiten(const Field& grid);
  /// The transpose of that.
  void spread_noise(Field& out);
  void weigh_steps(const Field& grid, double tails);

  std::size_t sensors_;
  std::size_t steps_;
  /// With 0 first.
  std::vector<std::size_t> lags_;
  /// For each lag, its term of the whitened noise.
  std::vector<Matrix<float>> filters_;
  /// The precision of each step's noise.
  Field weights_;
  Matrix<float> noise_;
};

}  // namespace tenfill
