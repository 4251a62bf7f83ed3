#include "methods/series/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/owned_matrix.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/profile.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kProcessNumbers = 5;
using ProcessLogs = std::array<double, kProcessNumbers>;
constexpr double kNewSeries = std::numeric_limits<double>::infinity();

ProcessLogs numbers_of(const Process& p) {
  return {p.smooth, p.smooth_length, p.rough, p.rough_length, p.noise};
}

ProcessLogs logs_of(const Process& process) {
  ProcessLogs logs = numbers_of(process);
  for (double& number : logs) number = std::log(number);
  return logs;
}

Process process_at(const ProcessLogs& x) {
  return {std::exp(x[0]), std::exp(x[1]), std::exp(x[2]), std::exp(x[3]), std::exp(x[4])};
}

double lower_quartile(std::vector<double> lags) {
  std::erase_if(lags, [](double lag) { return !(lag > 0 && lag < kNewSeries); });
  if (lags.empty()) return 1;
  const auto quartile = lags.begin() + std::ssize(lags) / 4;
  std::nth_element(lags.begin(), quartile, lags.end());
  return *quartile;
}

/// Fisher scoring on the logarithms of a process's numbers.
class Scoring {
 public:
  struct Point {
    ProcessLogs logs;
    /// Less the log-likelihood.
    double cost;
  };

  explicit Scoring(const ProcessSample& sample)
      : lag(lower_quartile(sample.lags)),
        span(lag),
        values_(sample.values),
        spacing_(sample.lags),
        errors_(kProcessNumbers + 1, values_.size()),
        variances_(errors_) {
    double since = 0;
    for (const double step : sample.lags) {
      since = step < kNewSeries ? since + step : 0;
      span = std::max(span, since);
    }
    // The variances may differ by as much as float64 can bear in the filter.
    least_ = logs_of({1e-9, lag / 2, 1e-9, lag, 1e-9});
    most_ = logs_of({1e3, 30 * span, 1e2, 30 * span, 1e1});
  }

  /// The point with these ratios among its variances, and their best common scale.
  Point at(ProcessLogs logs) {
    for (std::size_t i = 0; i < logs.size(); ++i)
      logs[i] = std::clamp(logs[i], least_[i], most_[i]);
    filter(logs, 0);
    double squares = 0;
    double determinant = 0;
    double product = 1;
    for (std::size_t t = 0; t < values_.size(); ++t) {
      squares += errors_(0, t) * errors_(0, t) / variances_(0, t);
      product *= variances_(0, t);
      if (t % 16 == 15) determinant += std::log(std::exchange(product, 1));
    }
    const auto count = static_cast<double>(values_.size());
    const double shift =
        std::clamp(std::log(squares / count + 1e-30), least_[4] - logs[4], most_[0] - logs[0]);
    for (const std::size_t i : {0, 2, 4}) logs[i] += shift;
    return {logs,
            (determinant + std::log(product) + count * shift + squares * std::exp(-shift)) / 2};
  }

  Point descend(Point best) {
    constexpr int kMostSteps = 20;
    const double enough = 0.05 + 1e-4 * static_cast<double>(values_.size());
    for (int step = 0; step < kMostSteps; ++step) {
      const Point from = best;
      const ProcessLogs way = direction(from.logs);
      const auto improves = [&](double length) {
        ProcessLogs logs = from.logs;
        for (std::size_t i = 0; i < logs.size(); ++i) logs[i] += length * way[i];
        const Point tried = at(logs);
        if (tried.cost < best.cost) best = tried;
        return best.cost == tried.cost;
      };
      // A variance that is far too large falls by only a factor of e in a plain step.
      if (improves(1) ? improves(2) : !improves(0.3)) improves(best.cost < from.cost ? 4 : 0.08);
      if (from.cost - best.cost < enough) break;
    }
    return best;
  }

  double lag;
  double span;

 private:
  void filter(const ProcessLogs& logs, std::size_t row) {
    innovations(process_at(logs), spacing_, values_, {&errors_(row, 0), values_.size()},
                {&variances_(row, 0), values_.size()});
  }

  ProcessLogs direction(const ProcessLogs& logs) {
    constexpr double kNudge = 1e-2;
    constexpr double kLongestStep = 2;
    filter(logs, kProcessNumbers);
    for (std::size_t i = 0; i < kProcessNumbers; ++i) {
      ProcessLogs nudged = logs;
      nudged[i] += kNudge;
      filter(nudged, i);
    }
    ProcessLogs slope{};
    std::array<ProcessLogs, kProcessNumbers> information{};
    for (std::size_t t = 0; t < values_.size(); ++t) {
      const double precision = 1 / variances_(kProcessNumbers, t);
      const double error = errors_(kProcessNumbers, t);
      ProcessLogs wider;
      ProcessLogs further;
      for (std::size_t i = 0; i < kProcessNumbers; ++i) {
        wider[i] = (variances_(i, t) * precision - 1) * (1 / kNudge);
        further[i] = (errors_(i, t) - error) * (1 / kNudge);
        slope[i] += (error * error * precision - 1) * wider[i] / 2 - error * precision * further[i];
        for (std::size_t j = 0; j <= i; ++j) {
          information[i][j] += wider[i] * wider[j] / 2 + further[i] * further[j] * precision;
        }
      }
    }
    for (double damping = 0.02; damping < 1e12; damping *= 4) {
      Matrix<double> normal(kProcessNumbers, kProcessNumbers);
      for (std::size_t i = 0; i < kProcessNumbers; ++i) {
        for (std::size_t j = 0; j <= i; ++j) normal(i, j) = normal(j, i) = information[i][j];
        const bool held = slope[i] < 0 ? logs[i] < least_[i] + 0.1 : logs[i] > most_[i] - 0.1;
        normal(i, i) += held ? 1e12 : damping;
      }
      if (!cholesky(normal.view())) continue;
      ProcessLogs way = slope;
      cholesky_solve<double>(normal.view(), {way.data(), 1, way.size()});
      if (std::ranges::all_of(way, [](double x) { return std::abs(x) <= kLongestStep; }))
        return way;
    }
    return {};
  }

  std::span<const float> values_;
  Spacing spacing_;
  Matrix<double> errors_;
  Matrix<double> variances_;
  ProcessLogs least_{};
  ProcessLogs most_{};
};

}  // namespace

Spacing spacing_of(const Axis& time) {
  if (time.coordinates.empty()) return {};
  std::vector<double> before(time.size, kNewSeries);
  for (std::size_t t = 1; t < time.size; ++t) {
    before[t] = time.coordinates[t] - time.coordinates[t - 1];
  }
  return Spacing(before);
}

double close_lag(const Axis& time, std::span<const float> series) {
  constexpr std::size_t kEnough = 256;
  std::vector<double> lags;
  double last = -kNewSeries;
  for (std::size_t t = 0; t < series.size() && lags.size() < kEnough; ++t) {
    if (std::isnan(series[t])) continue;
    const double now = position(time, t);
    lags.push_back(now - std::exchange(last, now));
  }
  return lower_quartile(std::move(lags));
}

void ProcessSample::add(const Axis& time, std::span<const float> series, std::size_t most) {
  constexpr std::size_t kRun = 100;
  const std::size_t observed = count_observed(series);
  // An odd stride is less likely to keep step with a cycle.
  const std::size_t stride = observed <= most ? 1 : (2 * observed / most) | 1;
  double last = -kNewSeries;
  std::size_t until_point = 0;
  std::size_t in_block = stride / 2 * kRun;
  for (std::size_t t = 0; t < series.size(); ++t) {
    if (std::isnan(series[t])) continue;
    if (until_point == 0 || in_block < kRun) {
      const double now = time.coordinates.empty() ? static_cast<double>(t) : time.coordinates[t];
      lags.push_back(now - std::exchange(last, now));
      values.push_back(series[t]);
    }
    until_point = (until_point == 0 ? stride : until_point) - 1;
    if (++in_block == stride * kRun) in_block = 0;
  }
}

void ProcessSample::add(const ProcessSample& other) {
  lags.insert(lags.end(), other.lags.begin(), other.lags.end());
  values.insert(values.end(), other.values.begin(), other.values.end());
}

Process fit_process(const ProcessSample& sample, const std::optional<Process>& start) {
  if (sample.values.empty()) return {1e-9, 1, 1e-9, 1, 1};
  Scoring scoring(sample);
  if (start) return process_at(scoring.descend(scoring.at(logs_of(*start))).logs);
  // The likelihood has a peak for each way round: either part may be the slow one.
  const double slow = std::max(scoring.span / 8, 4 * scoring.lag);
  Scoring::Point peaks[2];
  for (const bool slow_trend : {false, true}) {
    Scoring::Point& best = peaks[slow_trend ? 1 : 0] = {{}, kNewSeries};
    for (const double share : {0.15, 0.5}) {
      const double fast = scoring.lag * std::pow(slow / scoring.lag, share);
      for (const double noise : {0.3, 0.003}) {
        const Process guess = slow_trend ? Process{1, slow, 3 * noise, 2 * fast, noise}
                                         : Process{1, fast, 0.5, slow, noise};
        const Scoring::Point tried = scoring.at(logs_of(guess));
        if (!(tried.cost >= best.cost)) best = tried;
      }
    }
    best = scoring.descend(best);
  }
  return process_at(peaks[peaks[1].cost < peaks[0].cost ? 1 : 0].logs);
}

void save_processes(std::span<const Process> processes, ModelState& state) {
  std::vector<double> all;
  for (const Process& process : processes) {
    for (const double number : numbers_of(process)) all.push_back(number);
  }
  state.arrays["processes"] = std::move(all);
}

std::vector<Process> saved_processes(const ModelState& state, std::size_t count) {
  const auto all = state.array("processes", count * kProcessNumbers).copy<double>();
  if (!std::ranges::all_of(all, [](double x) { return x > 0 && std::isfinite(x); })) {
    throw InputError("the model is damaged: a variance or a length is not positive");
  }
  std::vector<Process> processes;
  for (std::size_t at = 0; at < all.size(); at += kProcessNumbers) {
    processes.push_back({all[at], all[at + 1], all[at + 2], all[at + 3], all[at + 4]});
  }
  return processes;
}

}  // namespace tenfill
