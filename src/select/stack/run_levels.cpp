#include "select/stack/run_levels.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "problem/profile.hpp"

namespace tenfill {

LongRuns::LongRuns(const Cells& cells, std::span<const double> spreads, const Observations& grid,
                   const Units& units)
    : spreads_(spreads), quantities_(units.quantities()) {
  // A held-out run skips the cells that were missing anyway.
  constexpr Index kLongestSkip = 3;
  constexpr double kShortest = 8;
  const std::size_t axis = time_axis_of(grid.axes());
  const auto steps = cells.axis(axis);
  const auto offsets = cells.offsets(grid.shape());
  const std::size_t stride = strides(grid.shape())[axis];
  std::unordered_map<std::size_t, std::size_t> open;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const auto [run, is_new] = open.try_emplace(offsets[k] - steps[k] * stride, runs_.size());
    const Index last = is_new ? 0 : steps[runs_[run->second].cells.back()];
    if (is_new || steps[k] <= last || steps[k] > last + kLongestSkip) {
      run->second = runs_.size();
      runs_.push_back({units.quantity(cells, k), {}});
    }
    runs_[run->second].cells.push_back(k);
  }
  std::vector<double> squares(quantities_, 0);
  std::vector<double> counts(quantities_, 0);
  for (const auto& [q, own] : runs_) {
    squares[q] += std::pow(own.size(), 2);
    counts[q] += static_cast<double>(own.size());
  }
  std::erase_if(runs_, [&](const Run& run) {
    const double usual = squares[run.quantity] / counts[run.quantity];
    return static_cast<double>(run.cells.size()) < std::max(usual / 2, kShortest);
  });
}

double LongRuns::mean_of(const Run& run, std::span<const double> noise) const {
  double sum = 0;
  double weights = 1e-300;
  for (const std::size_t k : run.cells) {
    sum += spreads_[k] * noise[k];
    weights += spreads_[k];
  }
  return sum / weights;
}

std::vector<LongRuns::Level> LongRuns::levels(std::span<const double> noise) const {
  std::vector<Level> levels(quantities_);
  for (const Run& run : runs_) {
    Level& level = levels[run.quantity];
    level.runs += 1;
    level.square += (std::pow(mean_of(run, noise), 2) - level.square) / level.runs;
    level.chance += (1 / static_cast<double>(run.cells.size()) - level.chance) / level.runs;
  }
  return levels;
}

void LongRuns::relevel(std::span<const double> from, std::span<const double> to,
                       std::span<double> noise) const {
  constexpr double kLeastRest = 0.1;
  for (const Run& run : runs_) {
    const std::size_t q = run.quantity;
    if (!(from[q] > 0)) continue;
    const double mean = mean_of(run, noise);
    const double level = mean * std::sqrt(to[q] / from[q]);
    const double rest =
        std::sqrt(std::max(1 - to[q], kLeastRest) / std::max(1 - from[q], kLeastRest));
    for (const std::size_t k : run.cells) noise[k] = level + rest * (noise[k] - mean);
  }
}

}  // namespace tenfill
