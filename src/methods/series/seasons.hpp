#pragma once

#include "kernels/field/vectors.hpp"
#include "kernels/owned_matrix.hpp"
#include "kernels/state_space.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// A level and the harmonics of some cycles, as a basis for the mean of series along an axis. Each
/// cycle is tabulated over its phases, so a pass over a series costs the same for any number of
/// harmonics.
class Seasons {
 public:
  Seasons(std::span<const double> cycles, const Axis& time);

  /// The level, and then a cosine and a sine for each harmonic.
  [[nodiscard]] std::size_t size() const { return frequencies_.size(); }

  /// series += scale · basis · weights.
  void add(std::span<const float> weights, float scale, std::span<float> series) const;

  /// A series' mean, as weights of the basis.
  struct Mean {
    std::span<float> weights;
    /// The variance of each.
    std::span<float> doubts;
  };

  /// Generalised least squares under this process, from the weights that `mean` has. With `shrink`,
  /// each harmonic has a prior that follows from how far those weights stand out of the noise.
  void estimate(const Process& process, const Smoother& smoother, std::span<const float> series,
                double lag, bool shrink, const Mean& mean) const;

 private:
  struct Cycle {
    double length;
    /// Its first weight.
    std::size_t first;
    /// A row for each weight, over the phases and two more that begin the next turn.
    Matrix<float> table;
    /// Each step's place among the phases.
    Field places;
  };

  /// weights = basisᵀ · values, over the observed steps of `series`.
  void project(std::span<const float> values, std::span<const float> series,
               std::span<float> weights) const;
  [[nodiscard]] std::vector<double> priors(std::span<const float> weights,
                                           std::span<const double> information) const;

  std::vector<Cycle> cycles_;
  /// In radians a step.
  std::vector<double> frequencies_{0};
  double span_;
};

}  // namespace tenfill
