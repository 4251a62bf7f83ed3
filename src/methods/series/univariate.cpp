#include "methods/series/univariate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "methods/series/cycles.hpp"
#include "methods/series/likelihood.hpp"
#include "methods/series/seasons.hpp"

namespace tenfill {
namespace {

/// More series than this share a process for each variable, as do those with few readings.
constexpr std::size_t kMostOwnProcesses = 24;
constexpr std::size_t kFewestForOwnProcess = 40;

/// The series that share each process.
std::vector<std::vector<std::size_t>> process_pools(const Field& rows, std::size_t steps,
                                                    std::size_t variables) {
  const std::size_t series = rows.size() / steps;
  std::vector<std::vector<std::size_t>> pools(variables);
  for (std::size_t s = 0; s < series; ++s) {
    if (series <= kMostOwnProcesses &&
        count_observed(row_of(rows, s, steps)) >= kFewestForOwnProcess) {
      pools.push_back({s});
    } else {
      pools[s % variables].push_back(s);
    }
  }
  std::erase_if(pools, [](const auto& pool) { return pool.empty(); });
  return pools;
}

/// Points in the sample for each of so many processes.
double process_sample(double asked, double pools) {
  return std::max(asked / std::sqrt(pools), std::min(asked, 200.0));
}

/// Smooths a series less its mean, and gives how many times the process's variance it has. A shared
/// process, or one of other times, may be too calm or too wild for it.
float smoothed_scale(const Smoother& smoother, std::span<float> series) {
  const auto observed = static_cast<double>(count_observed(series));
  return static_cast<float>((smoother.solve(series) + 13) / (observed + 10));
}

void copy_to_gaps(std::span<const float> fill, std::span<float> series) {
  for (std::size_t t = 0; t < series.size(); ++t) {
    series[t] = std::isnan(series[t]) ? fill[t] : series[t];
  }
}

}  // namespace

// The means are learned under the processes and the processes around the means, by turns.
Univariate::Univariate(const Observations& data, const UnivariateOptions& options,
                       const Monitor& monitor)
    : frame(data), processes_(frame.series()) {
  const Axis time = own_time(data);
  const Field rows = frame.rows(data);
  if (options.cycles) cycles = exact_cycles(data.axes()[frame.axis()], rows);
  const Seasons seasons(cycles, time);
  const Spacing spacing = spacing_of(time);
  const auto pools = process_pools(rows, time.size, variables_of(data, frame.axis()));
  const auto budget =
      static_cast<std::size_t>(process_sample(options.sample, static_cast<double>(pools.size())));
  weights_.assign(frame.series() * seasons.size(), 0);
  doubts_ = weights_;

  const auto estimate_mean = [&](std::size_t s, bool first) {
    monitor.poll();
    const auto row = row_of(rows, s, time.size);
    const double lag = close_lag(time, row);
    const Process process = first ? Process{0, 1, 0.8, 10 * lag, 0.2} : processes_[s];
    const Seasons::Mean mean{{&weights_[s * seasons.size()], seasons.size()},
                             {&doubts_[s * seasons.size()], seasons.size()}};
    seasons.estimate(process, Smoother(process, spacing, row), row, lag, !first, mean);
  };
  const auto fit_pool = [&](const std::vector<std::size_t>& pool, bool first) {
    const std::size_t each = std::max(budget / pool.size(), std::min<std::size_t>(budget, 300));
    const std::size_t stride = 1 + pool.size() * std::min(each, time.size) / (budget + 1);
    ProcessSample sample;
    for (std::size_t k = stride / 2; k < pool.size(); k += stride) {
      const auto row = row_of(rows, pool[k], time.size);
      Field left(row.begin(), row.end());
      seasons.add(of(weights_, pool[k]), -1, left);
      sample.add(time, left, each);
    }
    const Process process = first ? fit_process(sample) : fit_process(sample, processes_[pool[0]]);
    for (const std::size_t s : pool) processes_[s] = process;
  };
  const bool seasonal = seasons.size() > 1;
  for (const bool first : {true, false}) {
    if (seasonal || !first) run_tasks(frame.series(), [&](auto s) { estimate_mean(s, first); });
    if (seasonal || first) run_tasks(pools.size(), [&](auto p) { fit_pool(pools[p], first); });
  }
}

Univariate::Univariate(const ModelState& state)
    : frame(state),
      cycles(saved_cycles(state)),
      processes_(saved_processes(state, frame.series())) {
  const std::size_t count = frame.series() * Seasons(cycles, {.size = 1}).size();
  weights_ = state.array("weights", count).copy<float>();
  doubts_ = state.array("doubts", count).copy<float>();
}

void Univariate::save(ModelState& state) const {
  frame.save(state);
  save_processes(processes_, state);
  state.arrays["cycles"] = cycles;
  state.arrays["weights"] = weights_;
  state.arrays["doubts"] = doubts_;
}

double Univariate::work(const Profile& profile, const UnivariateOptions& options) {
  const auto cycles = static_cast<double>(cycles_of(profile.data.axes()[*profile.time]).size());
  const double pools = profile.sensors() <= kMostOwnProcesses
                           ? profile.sensors()
                           : static_cast<double>(variables_of(profile.data, *profile.time));
  const double sample = pools * process_sample(options.sample, pools);
  return profile.cells * (cycles > 0 ? 110 + 25 * cycles : 70) +
         kProcessWork * std::min(sample, profile.observed);
}

Axis Univariate::matched_time(const Observations& data) const {
  Axis time = frame.time_of(data);
  if (cycles.empty() || frame.tells_phase(time)) return time;
  const std::size_t period = matchable_period(cycles);
  const Seasons seasons(cycles, {.size = period});
  const std::size_t first = matching_phase(frame.rows(data), time.size, [&](std::size_t s) {
    std::vector<float> cycle(period, 0);
    seasons.add(of(weights_, s), 1, cycle);
    return cycle;
  });
  time.clock = Clock{.start = static_cast<double>(first), .step = 1};
  return time;
}

Field Univariate::fill(const Axis& time, Field& rows, const Monitor& monitor) const {
  const Seasons seasons(cycles, time);
  const Spacing spacing = spacing_of(time);
  Field variances(rows.size());
  run_tasks(frame.series(), [&](std::size_t s) {
    monitor.poll();
    const auto row = row_of(rows, s, time.size);
    const Smoother smoother(processes_[s], spacing, row);
    // The variances' row is free until the end.
    const auto work = row_of(variances, s, time.size);
    std::ranges::copy(row, work.begin());
    seasons.add(of(weights_, s), -1, work);
    const float scale = smoothed_scale(smoother, work);
    seasons.add(of(weights_, s), 1, work);
    copy_to_gaps(work, row);
    smoother.variances(work);
    // The mean's own error counts as far as the readings nearby do not make up for it.
    const auto doubts = of(doubts_, s);
    const double doubt = (doubts[0] + std::accumulate(doubts.begin(), doubts.end(), 0.0)) / 2;
    const auto share = static_cast<float>(doubt / std::pow(processes_[s].variance(), 2));
    for (float& variance : work) variance *= scale * (1 + share * variance);
  });
  return variances;
}

// The simulation smoother: a draw from the prior, moved by the smoothed error that it makes.
void Univariate::draw(const Axis& time, Field& rows, std::uint64_t seed) const {
  const Seasons seasons(cycles, time);
  const Spacing spacing = spacing_of(time);
  run_tasks(frame.series(), [&](std::size_t s) {
    const auto row = row_of(rows, s, time.size);
    const Smoother smoother(processes_[s], spacing, row);
    Random random(seed, s);
    std::vector<float> weights(seasons.size());
    random.normals(weights);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      weights[k] = of(weights_, s)[k] + std::sqrt(of(doubts_, s)[k]) * weights[k];
    }
    Field error(row.begin(), row.end());
    seasons.add(of(weights_, s), -1, error);
    const float size = std::sqrt(smoothed_scale(smoother, error));
    Field prior(row.size());
    smoother.simulate(random, prior);
    for (float& value : prior) value *= size;
    seasons.add(weights, 1, prior);
    std::ranges::copy(row, error.begin());
    add_scaled(error, -1, prior);
    smoother.solve(error);
    add_scaled(prior, 1, error);
    copy_to_gaps(prior, row);
  });
}

}  // namespace tenfill
