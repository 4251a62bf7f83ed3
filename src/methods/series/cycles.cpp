#include "methods/series/cycles.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/scratch.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/profile.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kMostSeriesForPhase = 16;

/// How much of the changes over `reach` steps a cycle of this length explains, in the first `span`.
double folded_power(const Field& rows, std::size_t steps, std::size_t span, std::size_t reach,
                    double length) {
  constexpr std::size_t kPhases = 32;
  const std::size_t series = rows.size() / steps;
  const std::size_t stride = 1 + reach / 8 + 2 * (span / 100000);
  double power = 0;
  for (std::size_t s = 0; s < series; s += 1 + series / kMostSeriesForPhase) {
    std::array<double, kPhases> sums{};
    std::array<double, kPhases> counts{};
    const auto row = row_of(rows, s, steps);
    for (std::size_t t = 0; t + reach < span; t += stride) {
      const float change = row[t + reach] - row[t];
      if (std::isnan(change)) continue;
      const auto phase =
          static_cast<std::size_t>(static_cast<double>(t) * (kPhases / length) + 1e-6);
      sums[phase % kPhases] += change;
      counts[phase % kPhases] += 1;
    }
    for (std::size_t p = 0; p < kPhases; ++p) power += sums[p] * sums[p] / (counts[p] + 1);
  }
  return power;
}

/// Each round takes four times the span, and searches as far as the round before could be wrong.
double sharpened_period(const Field& rows, std::size_t steps, std::size_t period) {
  const std::size_t reach = 1 + period / 6;
  const auto rough = static_cast<double>(period);
  double best = rough;
  double most = 0;
  for (std::size_t span = 4 * period; span < steps;) {
    span = std::min(4 * span, steps);
    const double centre = best;
    const double nudge = rough * rough / static_cast<double>(span) / 12;
    std::array<double, 7> powers{};
    const auto trial = [&](std::size_t k) { return centre + (static_cast<double>(k) - 3) * nudge; };
    share_loop(powers.size(), span > 2000, [&](std::size_t k) {
      powers[k] = folded_power(rows, steps, span, reach, trial(k));
    });
    const auto top = std::ranges::max_element(powers);
    most = *top;
    if (most > 0) best = trial(top - powers.begin());
  }
  // Whole numbers are by far the likeliest.
  for (const double whole : {rough, std::round(best)}) {
    if (folded_power(rows, steps, steps, reach, whole) >= 0.7 * most) return whole;
  }
  return best;
}

}  // namespace

std::vector<double> exact_cycles(const Axis& time, const Field& rows) {
  std::vector<double> cycles = cycles_of(time);
  if (cycles.empty() || time.clock || !time.coordinates.empty() || cycles[0] < 4) return cycles;
  const double rough = cycles[0];
  const double exact = sharpened_period(rows, time.size, time.periods[0]);
  for (double& cycle : cycles) {
    if (std::fmod(cycle, rough) == 0) cycle = cycle / rough * exact;
  }
  return cycles;
}

std::vector<double> saved_cycles(const ModelState& state) {
  constexpr std::size_t kMostCycles = 16;
  auto cycles = state.array("cycles").copy<double>();
  const auto possible = [](double steps) { return steps >= 1 && steps < 1e12; };
  if (cycles.size() > kMostCycles || !std::ranges::all_of(cycles, possible)) {
    throw InputError("the model is damaged: its cycles are impossible");
  }
  return cycles;
}

std::size_t matchable_period(std::span<const double> cycles) {
  constexpr double kLongest = 12000;
  double longest = 1;
  for (const double cycle : cycles) {
    if (cycle <= kLongest) longest = std::max(longest, cycle);
  }
  return std::lround(longest);
}

std::size_t matching_phase(const Field& rows, std::size_t length,
                           const std::function<std::vector<float>(std::size_t)>& cycle) {
  const std::size_t series = rows.size() / length;
  std::vector<double> costs;
  for (std::size_t s = 0; s < series; s += 1 + series / kMostSeriesForPhase) {
    std::vector<float> means = cycle(s);
    const std::size_t period = means.size();
    costs.resize(period);
    means.resize(2 * period);
    std::copy_n(means.begin(), period, means.begin() + std::ssize(costs));
    // Changes from step to step show the phase, and a level that has drifted does not sway them.
    std::vector<float> sums(std::min(period, length), 0);
    std::vector<float> counts(sums.size(), 0);
    const std::size_t reach = std::min(1 + period / 50, length / 2);
    const auto row = row_of(rows, s, length);
    for (std::size_t t = 0; t + reach < length; ++t) {
      if (const float change = row[t + reach] - row[t]; !std::isnan(change)) {
        sums[t % period] += change;
        counts[t % period] += 1;
      }
    }
    for (std::size_t p = 0; p < period; ++p) means[p] = means[p + reach] - means[p];
    std::copy_n(means.begin(), period, means.begin() + std::ssize(costs));
    for (std::size_t shift = 0; shift < period; ++shift) {
      float cost = 0;
#pragma omp simd reduction(+ : cost)
      for (std::size_t p = 0; p < sums.size(); ++p) {
        cost += means[shift + p] * (counts[p] * means[shift + p] - 2 * sums[p]);
      }
      costs[shift] += cost;
    }
  }
  return std::ranges::min_element(costs) - costs.begin();
}

}  // namespace tenfill
