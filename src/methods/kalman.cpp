#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "methods/common/builder.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/common/offer.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/series/cycles.hpp"
#include "methods/series/likelihood.hpp"
#include "methods/series/seasons.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

struct KalmanOptions {
  bool cycles = true;
  int sample = 3000;
};

/// More series than this share a process for each variable, as do those with few readings.
constexpr std::size_t kMostOwnProcesses = 24;
constexpr std::size_t kFewestForOwnProcess = 40;

struct KalmanParameters {
  explicit KalmanParameters(const Observations& data) : frame(data) {}
  explicit KalmanParameters(const ModelState& state)
      : frame(state),
        cycles(saved_cycles(state)),
        processes(saved_processes(state, frame.series())) {
    const std::size_t count = frame.series() * Seasons(cycles, {.size = 1}).size();
    weights = state.array("weights", count).copy<float>();
    doubts = state.array("doubts", count).copy<float>();
  }

  [[nodiscard]] std::span<const float> of(const std::vector<float>& all, std::size_t s) const {
    const std::size_t each = all.size() / frame.series();
    return {&all[s * each], each};
  }

  SeriesFrame frame;
  std::vector<double> cycles;
  /// These have an entry, or a row as Seasons::Mean has it, for each series.
  std::vector<Process> processes;
  std::vector<float> weights;
  std::vector<float> doubts;
};

/// Parameters and some data, which together make a posterior.
class KalmanSmoothing {
 public:
  KalmanSmoothing(std::shared_ptr<const KalmanParameters> parameters, Observations data,
                  double shift)
      : learned_(std::move(parameters)),
        data_(std::move(data)),
        time_(learned_->frame.time_of(data_)),
        shift_(shift) {}

  /// The fill and its spreads.
  [[nodiscard]] std::pair<Values, Values> posterior(const Monitor& monitor) const {
    Field spreads(data_.values().size());
    Values grid = each_series(
        [&](std::size_t s, const Seasons& seasons, const Smoother& smoother, std::span<float> row) {
          monitor.poll();
          const auto observed = static_cast<double>(count_observed(row));
          seasons.add(learned_->of(learned_->weights, s), -1, row);
          // A shared process, or one of other times, may be too calm or too wild for this series.
          const double scale = (smoother.solve(row) + 13) / (observed + 10);
          seasons.add(learned_->of(learned_->weights, s), 1, row);
          const auto doubts = learned_->of(learned_->doubts, s);
          const double doubt = (doubts[0] + std::accumulate(doubts.begin(), doubts.end(), 0.0)) / 2;
          const double whole = learned_->processes[s].variance();
          const auto spread = row_of(spreads, s, time_.size);
          smoother.variances(spread);
          // The mean's own error counts as far as the readings nearby do not make up for it.
          for (float& v : spread) {
            v = static_cast<float>(std::sqrt(scale * (v + doubt * (v / whole) * (v / whole))));
          }
        });
    return {std::move(grid), learned_->frame.restore_spreads(data_, spreads)};
  }

  /// The simulation smoother: a draw from the prior, moved by the smoothed error that it makes.
  [[nodiscard]] Values draw(std::uint64_t seed) const {
    return each_series(
        [&](std::size_t s, const Seasons& seasons, const Smoother& smoother, std::span<float> row) {
          Random random(seed, s);
          const auto usual = learned_->of(learned_->weights, s);
          const auto doubts = learned_->of(learned_->doubts, s);
          std::vector<float> weights(usual.size());
          random.normals(weights);
          for (std::size_t k = 0; k < usual.size(); ++k) {
            weights[k] = usual[k] + std::sqrt(doubts[k]) * weights[k];
          }
          Field prior(row.size());
          smoother.simulate(random, prior);
          seasons.add(weights, 1, prior);
          add_scaled(row, -1, prior);
          smoother.solve(row);
          add_scaled(row, 1, prior);
        });
  }

 private:
  template <class Fill>
  [[nodiscard]] Values each_series(const Fill& fill) const {
    const Seasons seasons(learned_->cycles, time_, shift_);
    const Spacing spacing = spacing_of(time_);
    Field rows = learned_->frame.rows(data_);
    run_tasks(learned_->frame.series(), [&](std::size_t s) {
      const auto row = row_of(rows, s, time_.size);
      fill(s, seasons, Smoother(learned_->processes[s], spacing, row), row);
    });
    return learned_->frame.restore(data_, rows);
  }

  std::shared_ptr<const KalmanParameters> learned_;
  Observations data_;
  Axis time_;
  double shift_;
};

class KalmanModel : public GridModel {
 public:
  KalmanModel(const Shape& shape, std::pair<Values, Values> posterior,
              std::shared_ptr<const KalmanParameters> parameters)
      : GridModel(shape, std::move(posterior.first), std::move(posterior.second)),
        learned(std::move(parameters)) {}
  explicit KalmanModel(const ModelState& state)
      : GridModel(state), learned(std::make_shared<KalmanParameters>(state)) {}

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override {
    const KalmanSmoothing smoothing(learned, data, phase_of(data));
    auto [grid, spreads] = smoothing.posterior(context.monitor);
    return std::make_unique<GridPosterior>(
        data.shape(), std::move(grid), std::move(spreads),
        [smoothing](std::uint64_t seed) { return smoothing.draw(seed); });
  }

  [[nodiscard]] ModelState state() const override {
    ModelState state = GridModel::state();
    state.kind = "kalman";
    learned->frame.save(state);
    save_processes(learned->processes, state);
    state.arrays["cycles"] = learned->cycles;
    state.arrays["weights"] = learned->weights;
    state.arrays["doubts"] = learned->doubts;
    return state;
  }

  std::shared_ptr<const KalmanParameters> learned;

 private:
  [[nodiscard]] double phase_of(const Observations& data) const {
    const Axis time = learned->frame.time_of(data);
    if (learned->cycles.empty() || learned->frame.tells_phase(time)) return 0;
    const std::size_t period = matchable_period(learned->cycles);
    const Seasons seasons(learned->cycles, {.size = period});
    const std::size_t first = matching_phase(learned->frame.rows(data), time.size, [&](auto s) {
      std::vector<float> cycle(period, 0);
      seasons.add(learned->of(learned->weights, s), 1, cycle);
      return cycle;
    });
    return static_cast<double>(first) - position(time, 0);
  }
};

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

/// Learns the means under the processes and the processes around the means, by turns.
void learn_kalman(const Observations& data, const KalmanOptions& options, const FitContext& context,
                  KalmanParameters& learned) {
  const Axis time = learned.frame.time_of(data);
  const Field rows = learned.frame.rows(data);
  if (options.cycles) learned.cycles = exact_cycles(data.axes()[learned.frame.axis()], rows);
  const Seasons seasons(learned.cycles, time);
  const Spacing spacing = spacing_of(time);
  const std::size_t series = learned.frame.series();
  const auto pools = process_pools(rows, time.size, variables_of(data, learned.frame.axis()));
  const auto budget =
      static_cast<std::size_t>(process_sample(options.sample, static_cast<double>(pools.size())));
  learned.processes.resize(series);
  learned.weights.assign(series * seasons.size(), 0);
  learned.doubts = learned.weights;

  const auto estimate_mean = [&](std::size_t s, bool first) {
    context.monitor.poll();
    const auto row = row_of(rows, s, time.size);
    const double lag = close_lag(time, row);
    const Process process = first ? Process{0, 1, 0.8, 10 * lag, 0.2} : learned.processes[s];
    const Seasons::Mean mean{{&learned.weights[s * seasons.size()], seasons.size()},
                             {&learned.doubts[s * seasons.size()], seasons.size()}};
    seasons.estimate(process, Smoother(process, spacing, row), row, lag, !first, mean);
  };
  const auto fit_pool = [&](const std::vector<std::size_t>& pool, bool first) {
    const std::size_t each = std::max(budget / pool.size(), std::min<std::size_t>(budget, 300));
    const std::size_t stride = 1 + pool.size() * std::min(each, time.size) / (budget + 1);
    ProcessSample sample;
    for (std::size_t k = stride / 2; k < pool.size(); k += stride) {
      const auto row = row_of(rows, pool[k], time.size);
      Field left(row.begin(), row.end());
      seasons.add(learned.of(learned.weights, pool[k]), -1, left);
      sample.add(time, left, each);
    }
    const Process process =
        first ? fit_process(sample) : fit_process(sample, learned.processes[pool[0]]);
    for (const std::size_t s : pool) learned.processes[s] = process;
  };
  for (const bool first : {true, false}) {
    const bool seasonal = seasons.size() > 1;
    if (seasonal || !first) run_tasks(series, [&](std::size_t s) { estimate_mean(s, first); });
    if (seasonal || first)
      run_tasks(pools.size(), [&](std::size_t p) { fit_pool(pools[p], first); });
  }
}

std::unique_ptr<Model> fit_kalman(const Observations& given, const KalmanOptions& options,
                                  const FitContext& context) {
  require_copies(given, 6, "kalman");
  const Observations data = with_structure(given);
  auto learned = std::make_shared<KalmanParameters>(data);
  learn_kalman(data, options, context, *learned);
  return std::make_unique<KalmanModel>(
      data.shape(), KalmanSmoothing(learned, data, 0).posterior(context.monitor), learned);
}

std::vector<Offer> offer_kalman(const Profile& profile, Effort /*effort*/) {
  if (!profile.time) return {};
  const auto cycles = static_cast<double>(cycles_of(profile.data.axes()[*profile.time]).size());
  const double pools = profile.sensors() <= kMostOwnProcesses
                           ? profile.sensors()
                           : static_cast<double>(variables_of(profile.data, *profile.time));
  const double sample = pools * process_sample(KalmanOptions().sample, pools);
  return {{.name = "kalman",
           .work = profile.cells * (cycles > 0 ? 130 + 25 * cycles : 70) +
                   kProcessWork * std::min(sample, profile.observed),
           .tier = Offer::Tier::first}};
}

}  // namespace

Method kalman_method() {
  return MethodBuilder<KalmanOptions>(
             {.name = "kalman",
              .about = "Each series alone: its cycles, and a smoother on the true times. Suits "
                       "long, sparse or unevenly spaced series, and forecasts.",
              .source = "The Kalman smoother and simulation smoother of a Matern-3/2 plus an "
                        "Ornstein-Uhlenbeck process. The shrinkage of the harmonics is ours.",
              .fills_new_rows = true,
              .restore =
                  [](const ModelState& state) { return std::make_unique<KalmanModel>(state); },
              .offer = offer_kalman},
             fit_kalman)
      .setting("cycles", &KalmanOptions::cycles, "Whether the mean follows the axis's cycles.")
      .setting("sample", &KalmanOptions::sample,
               "About how many readings the variances and lengths are learned from.", {.least = 10})
      .build();
}

}  // namespace tenfill
