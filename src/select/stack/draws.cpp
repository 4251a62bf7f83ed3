#include "select/stack/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/normal.hpp"
#include "core/random.hpp"

namespace tenfill {
namespace {

/// max(0, a + b·noise), with the a and b that give it this mean and spread.
double censored_normal(double mean, double spread, double noise) {
  const auto first_moment = [](double t) { return t * normal_cdf(t) + normal_density(t); };
  const double wanted = 1 + std::pow(spread / mean, 2);
  if (wanted < 1.04) return std::max(mean + spread * noise, 0.0);
  double low = -4;
  double high = 5;
  for (int step = 0; step < 14; ++step) {
    const double t = (low + high) / 2;
    const double square = (t * t + 1) * normal_cdf(t) + t * normal_density(t);
    (square > wanted * std::pow(first_moment(t), 2) ? low : high) = t;
  }
  return mean / first_moment(low) * std::max(low + noise, 0.0);
}

double lognormal(double mean, double spread, double noise) {
  const double variance = std::log1p(std::pow(spread / mean, 2));
  return mean * std::exp(std::sqrt(variance) * noise - variance / 2);
}

/// Replaces a category's probabilities by a 1 and 0s. The noise decides on the likeliest level, and
/// chance among the others.
void draw_level(std::span<double> channels, std::span<const double> noise, Random& random) {
  const std::size_t likeliest = std::ranges::max_element(channels) - channels.begin();
  const double total = std::reduce(channels.begin(), channels.end());
  std::size_t level = likeliest;
  if (normal_cdf(-noise[likeliest]) * total > channels[likeliest]) {
    double left = random.uniform() * (total - std::exchange(channels[likeliest], 0));
    for (level = 0; level + 1 < channels.size() && left >= channels[level]; ++level)
      left -= channels[level];
  }
  std::ranges::fill(channels, 0);
  channels[level] = 1;
}

}  // namespace

std::vector<double> independent_noise(std::size_t count, std::uint64_t seed) {
  Random random(seed, 3);
  std::vector<double> noise(count);
  for (double& value : noise) value = random.normal();
  return noise;
}

std::vector<double> JointNoise::draw(const Cells& cells, std::uint64_t seed) {
  const std::lock_guard lock(mutex_);
  const Ensemble& ensemble = ensemble_.get();
  Monitor unwatched;
  for (; member_ < ensemble.members.size(); ++member_, posterior_.reset()) {
    if (!ensemble.members[member_].method->fills_new_rows) continue;
    if (!posterior_) posterior_ = ensemble.condition(member_, grid_, {unwatched});
    std::vector<double> noise = posterior_->draw(cells, seed);
    if (noise.empty()) continue;
    const auto [means, spreads] = prediction_of(*posterior_, cells);
    std::vector<double> squares(ensemble.units.quantities(), 0);
    std::vector<double> counts(squares.size(), 0);
    for (std::size_t k = 0; k < noise.size(); ++k) {
      noise[k] -= means[k];
      squares[ensemble.units.quantity(cells, k)] += noise[k] * noise[k];
      counts[ensemble.units.quantity(cells, k)] += 1;
    }
    const auto spare = independent_noise(noise.size(), seed);
    for (std::size_t k = 0; k < noise.size(); ++k) {
      const std::size_t q = ensemble.units.quantity(cells, k);
      const double spread = spreads.empty() ? std::sqrt(squares[q] / counts[q]) : spreads[k];
      noise[k] = spread > 0 && noise[k] != 0 ? noise[k] / spread : spare[k];
    }
    return noise;
  }
  return independent_noise(cells.size(), seed);
}

std::vector<double> with_noise(std::vector<double> means, std::span<const double> spreads,
                               std::span<const double> noise, const Cells& cells,
                               const Units& units, std::uint64_t seed) {
  using Support = Units::Support;
  Random random(seed, 4);
  for (std::size_t k = 0; k < means.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    const double least = units.least(q);
    const double above = means[k] - least;
    const Support support = units.support(q);
    if (support == Support::level) {
      std::size_t end = k + 1;
      while (end < means.size() && units.quantity(cells, end) == q + end - k &&
             units.variable(q + end - k) == q)
        ++end;
      draw_level(std::span(means).subspan(k, end - k), noise.subspan(k), random);
      k = end - 1;
      continue;
    }
    if (support == Support::open) means[k] += spreads[k] * noise[k];
    if (support == Support::binary)
      means[k] = normal_cdf(-noise[k]) * (units.most(q) - least) < above ? units.most(q) : least;
    if (support == Support::amount && above > 0)
      means[k] = least + lognormal(above, spreads[k], noise[k]);
    if (support == Support::floored && above > 0)
      means[k] = least + censored_normal(above, spreads[k], noise[k]);
    means[k] = units.kept_in_domain(means[k], q);
  }
  return means;
}

}  // namespace tenfill
