#include "methods/gaussian/mean_cycles.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "methods/series/cycles.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/profile.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// What a little smoothing takes off a cycle.
std::vector<double> rough_part(const std::vector<double>& cycle) {
  const std::size_t size = cycle.size();
  std::vector<double> smooth = cycle;
  for (std::size_t pass = 0; pass < std::min<std::size_t>(size / 12 + 1, 4); ++pass) {
    const std::vector<double> last = smooth;
    for (std::size_t p = 0; p < size; ++p)
      smooth[p] = (last[(p + size - 1) % size] + 2 * last[p] + last[(p + 1) % size]) / 4;
  }
  std::ranges::transform(cycle, smooth, smooth.begin(), std::minus());
  return smooth;
}

/// The mean of two estimates of a cycle, with as much of its rough part as they agree on. The
/// autoregression would take chance jumps for noise, and draw more of them into the gaps.
std::vector<double> agreed_cycle(const std::vector<double>& one, const std::vector<double>& other) {
  const auto first = rough_part(one);
  const auto second = rough_part(other);
  double sums = 1e-300;
  double differences = 0;
  for (std::size_t p = 0; p < one.size(); ++p) {
    sums += std::pow(first[p] + second[p], 2);
    differences += std::pow(first[p] - second[p], 2);
  }
  const double chance = std::min(10 * differences / sums, 1.0);
  std::vector<double> cycle(one.size());
  for (std::size_t p = 0; p < one.size(); ++p)
    cycle[p] = (one[p] + other[p] - chance * (first[p] + second[p])) / 2;
  return cycle;
}

}  // namespace

MeanCycles::MeanCycles(const Axis& time, std::span<const double> cycles, const Field& given,
                       const Field& start)
    : units_(given.size() / time.size) {
  constexpr double kLeastTurns = 6;
  if (!cycles.empty() && kLeastTurns * cycles[0] <= static_cast<double>(time.size))
    length_ = cycles[0];
  means_.resize(units_.size() * period());
  const auto phase = phases(time);
  run_tasks(units_.size(), [&](std::size_t s) {
    const auto known = row_of(given, s, time.size);
    const auto series = row_of(start, s, time.size);
    // The start counts a little, for the phases that are never observed.
    std::vector<double> sums(period(), 0);
    std::vector<double> counts(period(), 1e-9);
    for (std::size_t t = 0; t < time.size; ++t) {
      const double weight = 1 - 0.9 * static_cast<double>(std::isnan(known[t]));
      sums[phase[t]] += weight * series[t];
      counts[phase[t]] += weight;
    }
    float* cycle = &means_[s * period()];
    for (std::size_t p = 0; p < sums.size(); ++p)
      cycle[p] = static_cast<float>(sums[p] / counts[p]);
    double squares = 0;
    for (std::size_t t = 0; t < time.size; ++t) squares += std::pow(series[t] - cycle[phase[t]], 2);
    units_[s] = static_cast<float>(std::sqrt(squares / static_cast<double>(time.size)));
  });
}

MeanCycles::MeanCycles(const ModelState& state, std::size_t sensors) {
  const auto cycles = saved_cycles(state);
  if (cycles.size() != 1) throw InputError("the model is damaged: it must have one cycle");
  length_ = cycles[0];
  means_ = state.array("cycle_means", sensors * period()).copy<float>();
  units_ = state.array("cycle_units", sensors).copy<float>();
}

void MeanCycles::save(ModelState& state) const {
  state.arrays["cycles"] = std::vector{length_};
  state.arrays["cycle_means"] = means_;
  state.arrays["cycle_units"] = units_;
}

std::size_t MeanCycles::period() const { return std::lround(length_); }

std::vector<Index> MeanCycles::phases(const Axis& time) const {
  const auto count = static_cast<double>(period());
  std::vector<Index> phase(time.size, 0);
  for (std::size_t t = 0; count > 1 && t < time.size; ++t) {
    // Clocks are apt to put readings on whole and half steps, so the edges lie between those.
    const double turns = (position(time, t) + 0.23) / length_;
    phase[t] = static_cast<Index>(std::min((turns - std::floor(turns)) * count, count - 1));
  }
  return phase;
}

void MeanCycles::remove(const Axis& time, Field& rows) const {
  const auto phase = phases(time);
  run_tasks(units_.size(), [&](std::size_t s) {
    const auto row = row_of(rows, s, time.size);
    const float* cycle = &means_[s * period()];
    const float scale = units_[s] > 0 ? 1 / units_[s] : 0;
    for (std::size_t t = 0; t < row.size(); ++t) row[t] = (row[t] - cycle[phase[t]]) * scale;
  });
}

void MeanCycles::restore(const Axis& time, Field& rows) const {
  const auto phase = phases(time);
  run_tasks(units_.size(), [&](std::size_t s) {
    const auto row = row_of(rows, s, time.size);
    const float* cycle = &means_[s * period()];
    for (std::size_t t = 0; t < row.size(); ++t) row[t] = cycle[phase[t]] + units_[s] * row[t];
  });
}

void MeanCycles::recentre(const Axis& time, float* rows, std::size_t stride) {
  const auto phase = phases(time);
  // Turns go to two halves by turn.
  std::vector<Index> slots(time.size);
  std::vector<double> counts(2 * period(), 0);
  for (std::size_t t = 0; t < time.size; ++t) {
    const Index p = phase[t];
    counts[slots[t] = 2 * p + (counts[2 * p] > counts[2 * p + 1] ? 1 : 0)] += 1;
  }
  run_tasks(units_.size(), [&](std::size_t s) {
    if (units_[s] == 0) return;
    const std::span row(rows + s * stride, time.size);
    const std::span cycle(&means_[s * period()], period());
    std::vector<double> sums(counts.size(), 0);
    for (std::size_t t = 0; t < row.size(); ++t) sums[slots[t]] += row[t];
    std::vector<double> halves[2];
    for (std::size_t k = 0; k < sums.size(); ++k)
      halves[k % 2].push_back(cycle[k / 2] + units_[s] * sums[k] / std::max(counts[k], 1.0));
    const auto next = agreed_cycle(halves[0], halves[1]);
    for (std::size_t t = 0; t < row.size(); ++t)
      row[t] += static_cast<float>(cycle[phase[t]] - next[phase[t]]) / units_[s];
    std::ranges::copy(next, cycle.begin());
  });
}

void MeanCycles::follow(const Axis& time, Field given) {
  constexpr double kPriorSteps = 500;
  remove(time, given);
  for (std::size_t s = 0; s < units_.size(); ++s) {
    const auto row = row_of(given, s, time.size);
    double sum = 0;
    for (const float value : row) sum += std::isnan(value) ? 0 : value;
    const double shift = units_[s] * sum / (static_cast<double>(count_observed(row)) + kPriorSteps);
    for (std::size_t p = 0; p < period(); ++p)
      means_[s * period() + p] += static_cast<float>(shift);
  }
}

void MeanCycles::match(const Field& given, Axis& time) const {
  if (matchable_period({&length_, 1}) == 1) return;
  const std::size_t first = matching_phase(given, time.size, [&](std::size_t s) {
    return std::vector<float>(means_.data() + s * period(), means_.data() + (s + 1) * period());
  });
  time.clock = Clock{.start = static_cast<double>(first), .step = 1};
}

Field interpolated(Field rows, std::size_t steps) {
  run_tasks(rows.size() / steps, [&](std::size_t s) {
    const auto row = row_of(rows, s, steps);
    for (std::size_t first = 0; first < steps; ++first) {
      std::size_t end = first;
      while (end < steps && std::isnan(row[end])) ++end;
      if (end == first) continue;
      const float before = first > 0 ? row[first - 1] : end < steps ? row[end] : 0;
      const float after = end < steps ? row[end] : before;
      const float slope = (after - before) / static_cast<float>(end - first + 1);
      for (std::size_t t = first; t < end; ++t)
        row[t] = before + slope * static_cast<float>(t - first + 1);
      first = end;
    }
  });
  return rows;
}

}  // namespace tenfill
