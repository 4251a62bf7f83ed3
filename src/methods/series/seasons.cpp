#include "methods/series/seasons.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "methods/series/series_frame.hpp"
#include "ops/conjugate_gradients.hpp"
#include "problem/profile.hpp"

namespace tenfill {
namespace {

constexpr double kWholeTurn = 2 * std::numbers::pi;

/// The shortest cycle may have a sharp shape, and so may a few of it (a week's days differ). A much
/// longer one is smooth. No harmonic is one that the shortest cycle already has.
std::vector<double> harmonics_of(double length, double shortest) {
  const double multiple = length / shortest;
  const bool nested = multiple < 13 && std::abs(multiple - std::round(multiple)) < 1e-6;
  const double most = length == shortest ? 60 : nested ? 16 * multiple : 10;
  std::vector<double> harmonics;
  for (double k = 1; k <= std::min(most, length / 2); ++k) {
    if (length == shortest || std::abs(std::remainder(k, multiple)) > 1e-6) harmonics.push_back(k);
  }
  return harmonics;
}

}  // namespace

Seasons::Seasons(std::span<const double> cycles, const Axis& time)
    : span_(position(time, time.size - 1) - position(time, 0) + 1) {
  for (const double length : cycles) {
    const std::vector<double> harmonics = harmonics_of(length, cycles.front());
    if (harmonics.empty()) continue;
    // Whole steps fall on the phases of a short cycle. Otherwise eight phases carry a wave.
    const double enough = std::max(8 * harmonics.back(), 96.0);
    const double phases = length == std::floor(length) && length <= enough ? length : enough;
    Cycle cycle{length, size(),
                Matrix<float>(2 * harmonics.size(), static_cast<std::size_t>(phases) + 2),
                Field(time.size)};
    std::vector<double> cosines;
    std::vector<double> sines;
    for (double p = 0; p < phases; ++p) {
      cosines.push_back(std::cos(kWholeTurn * p / phases));
      sines.push_back(std::sin(kWholeTurn * p / phases));
    }
    for (std::size_t k = 0; k < harmonics.size(); ++k) {
      frequencies_.insert(frequencies_.end(), 2, kWholeTurn * harmonics[k] / length);
      for (std::size_t p = 0; p < cycle.table.cols(); ++p) {
        const std::size_t at = p * static_cast<std::size_t>(harmonics[k]) % sines.size();
        cycle.table(2 * k, p) = static_cast<float>(cosines[at]);
        cycle.table(2 * k + 1, p) = static_cast<float>(sines[at]);
      }
    }
    for (std::size_t t = 0; t < time.size; ++t) {
      const double turns = position(time, t) / length;
      cycle.places[t] = static_cast<float>((turns - std::floor(turns)) * phases);
    }
    cycles_.push_back(std::move(cycle));
  }
}

void Seasons::add(std::span<const float> weights, float scale, std::span<float> series) const {
  for (float& value : series) value += scale * weights[0];
  for (const Cycle& cycle : cycles_) {
    std::vector<float> shape(cycle.table.cols());
    multiply<float>({&weights[cycle.first], 1, cycle.table.rows()}, Transpose::no,
                    cycle.table.view(), Transpose::no, {shape.data(), 1, shape.size()}, scale);
    for (std::size_t t = 0; t < series.size(); ++t) {
      const auto phase = static_cast<int>(cycle.places[t]);
      const float part = cycle.places[t] - static_cast<float>(phase);
      series[t] += shape[phase] + part * (shape[phase + 1] - shape[phase]);
    }
  }
}

void Seasons::project(std::span<const float> values, std::span<const float> series,
                      std::span<float> weights) const {
  double total = 0;
  for (std::size_t t = 0; t < series.size(); ++t) total += std::isnan(series[t]) ? 0 : values[t];
  weights[0] = static_cast<float>(total);
  for (const Cycle& cycle : cycles_) {
    Field sums(cycle.table.cols(), 0);
    Field parts(sums.size(), 0);
    for (std::size_t t = 0; t < series.size(); ++t) {
      const auto phase = static_cast<int>(cycle.places[t]);
      const float value = std::isnan(series[t]) ? 0 : values[t];
      sums[phase] += value;
      parts[phase] += value * (cycle.places[t] - static_cast<float>(phase));
    }
    for (std::size_t p = 0; p < sums.size(); ++p) sums[p] += (p > 0 ? parts[p - 1] : 0) - parts[p];
    for (std::size_t k = 0; k < cycle.table.rows(); ++k) {
      weights[cycle.first + k] = static_cast<float>(dot({&cycle.table(k, 0), sums.size()}, sums));
    }
  }
}

std::vector<double> Seasons::priors(std::span<const float> weights,
                                    std::span<const double> information) const {
  constexpr std::size_t kReach = 3;
  std::vector<double> variances(size(), 1);
  for (const Cycle& cycle : cycles_) {
    // The process was learned without what these harmonics took, so it understates their noise.
    const double honesty = std::max(1 - cycle.length / span_, 0.3);
    // Under noise alone a power is exponential with mean 1.
    std::vector<double> powers;
    for (std::size_t k = cycle.first; k < cycle.first + cycle.table.rows(); k += 2) {
      const double square = weights[k] * weights[k] + weights[k + 1] * weights[k + 1];
      powers.push_back(square / 2 * information[k] * honesty);
    }
    for (std::size_t h = 0; h < powers.size(); ++h) {
      const std::size_t from = h - std::min(h, kReach);
      const std::size_t to = std::min(powers.size(), h + kReach + 1);
      double near = 0;
      for (std::size_t j = from; j < to; ++j) near += std::min(powers[j], 6.0);
      const double signal = std::max(
          {powers[h] > 4 ? powers[h] - 1 : 0, near / static_cast<double>(to - from) - 1.4, 0.0});
      const std::size_t k = cycle.first + 2 * h;
      variances[k] = variances[k + 1] = signal > 0 ? signal / information[k] : 0;
    }
  }
  return variances;
}

void Seasons::estimate(const Process& process, const Smoother& smoother,
                       std::span<const float> series, double lag, bool shrink,
                       const Mean& mean) const {
  constexpr int kMostSteps = 12;
  const auto observed = static_cast<double>(count_observed(series));
  // What the series would tell of each weight if it had no gaps. It tells nothing of a wave that is
  // shorter than two lags.
  std::vector<double> information(size(), 0);
  for (std::size_t k = 0; k < size(); ++k) {
    if (frequencies_[k] * lag > 0.501 * kWholeTurn) continue;
    const double spectrum = process.spectrum(frequencies_[k], lag);
    information[k] = std::max(observed / (k == 0 ? 1 : 2) / spectrum, 1 / process.variance());
  }
  const auto variances = shrink ? priors(mean.weights, information) : std::vector(size(), 1.0);
  Field precisions(size(), 0);
  for (std::size_t k = 0; k < size(); ++k) {
    const bool used = information[k] > 0 && variances[k] > 0;
    if (used) precisions[k] = static_cast<float>(1 / variances[k]);
    mean.doubts[k] = used ? static_cast<float>(1 / (information[k] + precisions[k])) : 0;
    if (!used) mean.weights[k] = 0;
  }

  // The system is for the change of the weights, so that one pass gives its right-hand side.
  Field work(series.begin(), series.end());
  Field pull(size());
  add(mean.weights, -1, work);
  smoother.solve(work);
  project(work, series, pull);
  double gain = 0;
  for (std::size_t k = 0; k < size(); ++k) {
    pull[k] -= precisions[k] * mean.weights[k];
    gain += static_cast<double>(pull[k]) * pull[k] * mean.doubts[k];
  }
  // It is solved once what is left is small beside the weights' own noise.
  const double enough = 0.05 * static_cast<double>(size());
  if (gain <= enough) return;
  const Floats prior(nullptr, std::move(precisions));
  const Floats doubts = Floats::of(nullptr, mean.doubts);
  ConjugateGradients solver(
      nullptr, size(),
      [&](const Floats& in, Floats& out) {
        std::ranges::fill(work, 0.0F);
        add(in.on_host(), 1, work);
        smoother.solve(work);
        project(work, series, out.on_host());
        ops::add_product(out, prior, in);
      },
      [&](const Floats& in, Floats& out) { ops::multiply(out, doubts, in); });
  const Floats change =
      solver.solve_from_zero({nullptr, std::move(pull)}, {.steps = kMostSteps, .residual = enough});
  add_scaled(mean.weights, 1, change.on_host());
}

}  // namespace tenfill
