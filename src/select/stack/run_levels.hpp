#pragma once

#include "problem/units.hpp"

namespace tenfill {

/// The long runs that some cells of a grid make in time. A total over such a run is as
/// unsure as the run's mean error, of which the errors of single cells say little.
class LongRuns {
 public:
  /// Means are weighted by the `spreads`, which must outlive this.
  LongRuns(const Cells& cells, std::span<const double> spreads, const Observations& grid,
           const Units& units);

  /// For each quantity, the mean square of its runs' means, and how many runs that rests on.
  struct Level {
    double square = 0;
    double runs = 0;
    /// The mean square that independent noise of unit variance would have.
    double chance = 0;
  };
  [[nodiscard]] std::vector<Level> levels(std::span<const double> noise) const;

  /// Takes noise of unit variance whose runs' means have the mean square `from` to `to`, by
  /// quantity. Each cell keeps its variance.
  void relevel(std::span<const double> from, std::span<const double> to,
               std::span<double> noise) const;

 private:
  struct Run {
    std::size_t quantity;
    std::vector<std::size_t> cells;
  };

  [[nodiscard]] double mean_of(const Run& run, std::span<const double> noise) const;

  std::span<const double> spreads_;
  std::size_t quantities_;
  std::vector<Run> runs_;
};

}  // namespace tenfill
