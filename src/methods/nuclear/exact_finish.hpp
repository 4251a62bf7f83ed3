#pragma once

#include <optional>

#include "methods/nuclear/admm.hpp"

namespace tenfill {

/// Once the same few singular values keep surviving, the data may be exactly of those ranks. This
/// tries to finish with a Tucker fit, and leaves X alone unless that meets every observed cell.
template <class T>
class ExactFinish {
 public:
  ExactFinish(const NuclearProblem& problem, Monitor& monitor)
      : problem_(problem), monitor_(monitor) {}

  /// To be called after each iteration. Gives the relative residual if X is now the exact answer.
  std::optional<double> attempt(Admm<T>& admm, bool last_chance);

 private:
  const NuclearProblem& problem_;
  Monitor& monitor_;
  Shape ranks_;
  /// For how many iterations the ranks have stood, and how many the next attempt waits for.
  int steady_ = 0;
  int patience_ = 1;
};

}  // namespace tenfill
