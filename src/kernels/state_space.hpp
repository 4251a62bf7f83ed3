#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/memory.hpp"
#include "core/random.hpp"

namespace tenfill {

/// A stationary Gaussian process in time: Matérn-3/2 (smooth), Ornstein-Uhlenbeck (rough) and white
/// noise. At lag d the covariance is
/// smooth · (1 + d / smooth_length) · exp(−d / smooth_length) + rough · exp(−d / rough_length).
struct Process {
  double smooth = 0;
  double smooth_length = 1;
  double rough = 0;
  double rough_length = 1;
  double noise = 1;

  [[nodiscard]] double variance() const { return smooth + rough + noise; }
  /// The spectrum of readings `lag` apart, at so many radians a unit of time. Its mean is the
  /// variance.
  [[nodiscard]] double spectrum(double frequency, double lag) const;
  [[nodiscard]] Process scaled(double factor) const {
    return {smooth * factor, smooth_length, rough * factor, rough_length, noise * factor};
  }
};

/// The times between the points of a series. Each distinct one is held once.
struct Spacing {
  /// Points that are 1 apart.
  Spacing() = default;
  /// `before` has each point's time since the one before. Infinity begins another series.
  explicit Spacing(std::span<const double> before);

  [[nodiscard]] std::size_t kind(std::size_t point) const {
    return kinds.empty() ? 0 : kinds[point];
  }

  std::vector<double> lags{1};
  std::vector<std::uint32_t> kinds;
};

/// Each value's error of prediction from those before it, and that error's variance. There must be
/// no NaN.
void innovations(const Process& process, const Spacing& spacing, std::span<const float> values,
                 std::span<double> errors, std::span<double> variances);

/// The Kalman smoother of a process, for one pattern of gaps. All its work is linear in the length.
class Smoother {
 public:
  /// The gaps are the NaNs of `series`. `spacing` must outlive this.
  Smoother(const Process& process, const Spacing& spacing, std::span<const float> series);

  /// With y the observed points of `values` and Σ their covariance, replaces those by Σ⁻¹·y and the
  /// gaps by their conditional means. Returns yᵀ·Σ⁻¹·y.
  double solve(std::span<float> values) const;

  /// Sets each gap's conditional variance, with the noise, and 0 at the observed points.
  void variances(std::span<float> out) const;

  /// A draw of the process, which knows nothing of the observed points.
  void simulate(Random& random, std::span<float> out) const;

  /// How the state (smooth part, its slope, rough part) decays over one lag.
  struct Transition {
    Transition(const Process& process, double lag);

    double keep;
    double turn;
    double slope;
    double rough;
  };

 private:
  struct Gain {
    /// The predicted state's covariance with the point.
    std::array<double, 3> state;
    /// Of the point's prediction; 0 at a gap.
    double precision;
  };

  Process process_;
  const Spacing& spacing_;
  std::vector<Transition> transitions_;
  Buffer<Gain> gains_;
};

}  // namespace tenfill
