#pragma once

#include "kernels/nuclear/sweep.hpp"
#include "methods/nuclear/grid.hpp"

namespace tenfill {

/// The iteration of SiLRTC and FaLRTC, a gradient step on smoothed nuclear norms:
///
///     in the gaps W = X + Σₙ cₙ·(shrinkₙ(X, tₙ) − X);   X = W + momentum·(W − the last W)
template <class T>
class NuclearDescent {
 public:
  NuclearDescent(const NuclearProblem& problem, const Values& start);

  /// Finds the singular vectors of X, at least those with values above the thresholds.
  void analyse(std::span<const double> thresholds);

  struct Outcome {
    /// ‖W − X‖, less rounding.
    double length;
    /// Whether the momentum has carried X past the least cost, and should start again.
    bool overshot;
  };

  /// After `analyse`: one iteration.
  Outcome step(std::span<const double> thresholds, std::span<const double> shares, double momentum);

  /// After `analyse`: W alone, for a line search, with X left as it is.
  [[nodiscard]] const T* trial(std::span<const double> thresholds, std::span<const double> shares);

  /// Moves X to the last W + ratio·(X − the last W).
  void scale_momentum(double ratio);

  [[nodiscard]] bool collapsed() const { return all_shrunk_away<T>(shrinkers_); }
  [[nodiscard]] std::span<const Shrinker<T>> shrinkers() const { return shrinkers_; }
  [[nodiscard]] const NuclearGrid<T>& grid() const { return grid_; }

  /// The model of the last W.
  [[nodiscard]] std::unique_ptr<Model> finish();

 private:
  [[nodiscard]] Sweep<T> pulling(std::span<const double> thresholds,
                                 std::span<const double> shares);

  const NuclearProblem& problem_;
  NuclearGrid<T> grid_;
  Buffer<T> last_;
  /// Σₙ cₙ·(shrinkₙ(X) − X) as it is added up, or a trial's W.
  Buffer<T> pull_;
  bool holds_trial_ = false;
  std::vector<Shrinker<T>> shrinkers_;
  std::vector<T*> grids_;
};

}  // namespace tenfill
