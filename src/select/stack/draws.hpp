#pragma once

#include <future>
#include <mutex>

#include "select/stack/ensemble.hpp"

// A draw is the stack's estimate plus its spread times noise. The noise comes from one member, so
// that it has that model's correlations and the doubt of its parameters (a Gaussian copula).
namespace tenfill {

[[nodiscard]] std::vector<double> independent_noise(std::size_t count, std::uint64_t seed);

/// Standardised draws of the first member of an ensemble that can draw.
class JointNoise {
 public:
  JointNoise(Observations grid, std::shared_future<Ensemble> ensemble)
      : grid_(std::move(grid)), ensemble_(std::move(ensemble)) {}

  /// Independent where no member can.
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed);

 private:
  Observations grid_;
  std::shared_future<Ensemble> ensemble_;
  std::mutex mutex_;
  /// The member to draw from, as far as is known, and its posterior.
  std::size_t member_ = 0;
  std::shared_ptr<const Posterior> posterior_;
};

/// Values with these means and spreads that look like their variable's: an amount stays positive,
/// rain has dry days, and a category's channels, which must follow each other, name one level.
[[nodiscard]] std::vector<double> with_noise(std::vector<double> means,
                                             std::span<const double> spreads,
                                             std::span<const double> noise, const Cells& cells,
                                             const Units& units, std::uint64_t seed);

}  // namespace tenfill
