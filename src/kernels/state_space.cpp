#include "kernels/state_space.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <unordered_map>

namespace tenfill {
namespace {

using Transition = Smoother::Transition;
using State = std::array<double, 3>;

/// Past this many lengths nothing is remembered, and products of what is left would be denormal.
constexpr double kForgotten = 40;
/// Added in each step, so that what decays through a long gap never becomes denormal, and slow.
constexpr double kTrace = 1e-100;

State forward(const Transition& a, const State& x) {
  return {a.keep * x[0] + a.turn * x[1], a.slope * x[1] - a.turn * x[0], a.rough * x[2]};
}

Transition transposed(Transition a) {
  a.turn = -a.turn;
  return a;
}

double inner(const State& a, const State& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

State plus(const State& x, double scale, const State& y) {
  return {x[0] + scale * y[0], x[1] + scale * y[1], x[2] + scale * y[2]};
}

/// A symmetric matrix over the state.
struct StateMatrix {
  double m00 = 0, m01 = 0, m11 = 0, m02 = 0, m12 = 0, m22 = 0;

  /// this = A · this · Aᵀ.
  void move(const Transition& a) {
    const State first = forward(a, {m00, m01, m02});
    const State second = forward(a, {m01, m11, m12});
    m00 = a.keep * first[0] + a.turn * second[0];
    m01 = a.keep * first[1] + a.turn * second[1];
    m11 = a.slope * second[1] - a.turn * first[1];
    m02 = a.keep * first[2] + a.turn * second[2];
    m12 = a.slope * second[2] - a.turn * first[2];
    m22 *= a.rough * a.rough;
  }
  void add_square(const State& x, double weight) {
    m00 += x[0] * x[0] * weight;
    m01 += x[0] * x[1] * weight;
    m11 += x[1] * x[1] * weight;
    m02 += x[0] * x[2] * weight;
    m12 += x[1] * x[2] * weight;
    m22 += x[2] * x[2] * weight;
  }
  [[nodiscard]] State times(const State& x) const {
    return {inner({m00, m01, m02}, x), inner({m01, m11, m12}, x), inner({m02, m12, m22}, x)};
  }
};

/// The filter keeps what the past explains of the stationary covariance, which only decays.
State covariance_with_point(const Process& process, const StateMatrix& explained) {
  return {process.smooth - explained.m00 - explained.m02, -explained.m01 - explained.m12,
          process.rough - explained.m02 - explained.m22};
}

double point_variance(const Process& process, const State& covariance) {
  return std::max(covariance[0] + covariance[2], 0.0) + process.noise;
}

std::vector<Transition> transitions_of(const Process& process, const Spacing& spacing) {
  std::vector<Transition> all;
  all.reserve(spacing.lags.size());
  for (const double lag : spacing.lags) all.emplace_back(process, lag);
  return all;
}

}  // namespace

double Process::spectrum(double frequency, double lag) const {
  const double decay = lag / smooth_length;
  const auto p = std::polar(std::exp(-decay), frequency * lag);
  const auto q = std::polar(std::exp(-lag / rough_length), frequency * lag);
  const auto matern = (1.0 + p) / (1.0 - p) + 2 * decay * p / ((1.0 - p) * (1.0 - p));
  return noise + smooth * std::max(matern.real(), 0.0) + rough * ((1.0 + q) / (1.0 - q)).real();
}

Spacing::Spacing(std::span<const double> before) : lags(), kinds(before.size()) {
  std::unordered_map<double, std::uint32_t> known;
  for (std::size_t t = 0; t < before.size(); ++t) {
    const auto [entry, is_new] = known.try_emplace(before[t], lags.size());
    if (is_new) lags.push_back(before[t]);
    kinds[t] = entry->second;
  }
}

Smoother::Transition::Transition(const Process& process, double lag) {
  const double s = std::min(lag / process.smooth_length, kForgotten);
  const double decay = std::exp(-s);
  keep = decay * (1 + s);
  turn = decay * s;
  slope = decay * (1 - s);
  rough = std::exp(-std::min(lag / process.rough_length, kForgotten));
}

void innovations(const Process& process, const Spacing& spacing, std::span<const float> values,
                 std::span<double> errors, std::span<double> variances) {
  const auto transitions = transitions_of(process, spacing);
  StateMatrix explained;
  State mean{};
  for (std::size_t t = 0; t < values.size(); ++t) {
    const Transition& a = transitions[spacing.kind(t)];
    explained.move(a);
    mean = forward(a, mean);
    const State covariance = covariance_with_point(process, explained);
    const double variance = point_variance(process, covariance);
    const double error = values[t] - mean[0] - mean[2];
    explained.add_square(covariance, 1 / variance);
    mean = plus(mean, error * (1 / variance), covariance);
    errors[t] = error;
    variances[t] = variance;
  }
}

Smoother::Smoother(const Process& process, const Spacing& spacing, std::span<const float> series)
    : process_(process),
      spacing_(spacing),
      transitions_(transitions_of(process, spacing)),
      gains_(series.size()) {
  StateMatrix explained;
  for (std::size_t t = 0; t < series.size(); ++t) {
    explained.move(transitions_[spacing.kind(t)]);
    const State covariance = covariance_with_point(process, explained);
    if (std::isnan(series[t])) {
      gains_[t] = {covariance, 0};
      explained.add_square({1, 1, 1}, kTrace);
    } else {
      gains_[t] = {covariance, 1 / point_variance(process, covariance)};
      explained.add_square(covariance, gains_[t].precision);
    }
  }
}

double Smoother::solve(std::span<float> values) const {
  State mean{};
  double squares = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    const Gain& gain = gains_[t];
    mean = forward(transitions_[spacing_.kind(t)], mean);
    const double predicted = mean[0] + mean[2];
    const double error = gain.precision > 0 ? values[t] - predicted : 0;
    const double pull = error * gain.precision + kTrace;
    values[t] = static_cast<float>(gain.precision > 0 ? error : predicted);
    squares += error * pull;
    mean = plus(mean, pull, gain.state);
  }
  State later{};
  for (std::size_t t = values.size(); t-- > 0;) {
    const Gain& gain = gains_[t];
    const double shift = inner(gain.state, later);
    const double pull = (values[t] - shift) * gain.precision + kTrace;
    values[t] = static_cast<float>(gain.precision > 0 ? pull : values[t] + shift);
    later = forward(transposed(transitions_[spacing_.kind(t)]),
                    {later[0] + pull, later[1], later[2] + pull});
  }
  return squares;
}

void Smoother::variances(std::span<float> out) const {
  StateMatrix later;
  for (std::size_t t = out.size(); t-- > 0;) {
    const Gain& gain = gains_[t];
    const State image = later.times(gain.state);
    const double learned = inner(gain.state, image);
    const double left = std::max(gain.state[0] + gain.state[2] - learned, 0.0) + process_.noise;
    out[t] = gain.precision > 0 ? 0 : static_cast<float>(left);
    const State w = plus({}, gain.precision, image);
    const double own = gain.precision * (1 + learned * gain.precision) + kTrace;
    later.m00 += own - 2 * w[0];
    later.m01 -= w[1];
    later.m02 += own - w[0] - w[2];
    later.m12 -= w[1];
    later.m22 += own - 2 * w[2];
    later.move(transposed(transitions_[spacing_.kind(t)]));
  }
}

void Smoother::simulate(Random& random, std::span<float> out) const {
  // Both parts have unit variance here, so a step's new noise has the covariance I − A·Aᵀ.
  const auto root = [](double square) { return std::sqrt(std::max(square, 0.0)); };
  State x{random.normal(), random.normal(), random.normal()};
  for (std::size_t t = 0; t < out.size(); ++t) {
    const Transition& a = transitions_[spacing_.kind(t)];
    const double of_slope = root(1 - a.slope * a.slope - a.turn * a.turn);
    const double shared = of_slope > 0 ? a.turn * (a.keep - a.slope) / of_slope : 0;
    const double alone = root(1 - a.keep * a.keep - a.turn * a.turn - shared * shared);
    x = plus(forward(a, x), random.normal(), {shared, of_slope, 0});
    x[0] += alone * random.normal();
    x[2] += root(1 - a.rough * a.rough) * random.normal();
    out[t] = static_cast<float>(root(process_.smooth) * x[0] + root(process_.rough) * x[2] +
                                root(process_.noise) * random.normal());
  }
}

}  // namespace tenfill
