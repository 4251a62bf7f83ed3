#include "select/stack/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/normal.hpp"
#include "core/random.hpp"
#include "problem/structure.hpp"
#include "problem/tally.hpp"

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

/// Replaces a category's probabilities by a 1 and 0s. A member has drawn the level `drawn` from its
/// own `shares`, which are empty where none has. That level stays as often as the probabilities
/// allow (a maximal coupling), so that it suits what was drawn beside it.
void draw_level(std::span<double> channels, std::span<const double> shares, std::size_t drawn,
                Random& random) {
  const double total = std::reduce(channels.begin(), channels.end());
  for (double& share : channels) share = total > 0 ? share / total : 1;
  std::size_t level = drawn;
  if (shares.empty() || random.uniform() * shares[drawn] > channels[drawn]) {
    for (std::size_t l = 0; l < shares.size(); ++l)
      channels[l] = std::max(channels[l] - shares[l], 0.0);
    double left = random.uniform() * std::reduce(channels.begin(), channels.end());
    for (level = 0; level + 1 < channels.size() && left >= channels[level]; ++level)
      left -= channels[level];
  }
  std::ranges::fill(channels, 0);
  channels[level] = 1;
}

/// A member's draw, and what it expected. Both are empty where there is no such member.
struct MemberDraw {
  std::vector<double> values;
  Prediction expected;
};

/// The member's errors in its own spreads, and independent noise where it made none.
std::vector<double> noise_of(const MemberDraw& member, const Cells& cells, const Units& units,
                             Random& random) {
  const auto& [means, spreads] = member.expected;
  std::vector<double> squares(units.quantities(), 0);
  std::vector<double> counts(squares.size(), 0);
  for (std::size_t k = 0; spreads.empty() && k < means.size(); ++k) {
    squares[units.quantity(cells, k)] += std::pow(member.values[k] - means[k], 2);
    counts[units.quantity(cells, k)] += 1;
  }
  std::vector<double> noise(cells.size());
  for (std::size_t k = 0; k < noise.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    const double error = means.empty() ? 0 : member.values[k] - means[k];
    const double spread = spreads.empty() ? std::sqrt(squares[q] / counts[q]) : spreads[k];
    noise[k] = error != 0 && spread > 0 ? error / spread : random.normal();
  }
  return noise;
}

/// Values with the estimate's means and spreads that look like their variable's: an amount stays
/// positive, rain has dry days, and a category's channels name one level.
std::vector<double> with_noise(Prediction estimate, const MemberDraw& member, const Cells& cells,
                               const Units& units, std::uint64_t seed) {
  using Support = Units::Support;
  Random random(seed, 4);
  const auto noise = noise_of(member, cells, units, random);
  auto& [means, spreads] = estimate;
  for (std::size_t k = 0; k < means.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    const double least = units.least(q);
    const double above = means[k] - least;
    const Support support = units.support(q);
    if (support == Support::level) {
      std::size_t width = 1;
      while (k + width < means.size() && units.quantity(cells, k + width) == q + width &&
             units.variable(q + width) == q)
        ++width;
      const auto part = [&](std::span<const double> all) {
        return all.empty() ? all : all.subspan(k, width);
      };
      const auto drawn = part(member.values);
      draw_level(std::span(means).subspan(k, width), part(member.expected.values),
                 std::ranges::max_element(drawn) - drawn.begin(), random);
      k += width - 1;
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
  return std::move(means);
}

/// For each quantity, how much too small the noise is of a regression on the other columns that is
/// fitted by maximum likelihood, and then again to a bootstrap sample.
std::vector<double> small_sample_factors(const Observations& table, std::size_t quantities) {
  const auto columns = moments_along(table, 1);
  std::vector<double> factors;
  for (std::size_t q = 0; q < quantities; ++q) {
    const auto rows = static_cast<double>(std::max<std::size_t>(columns[q].count, 1));
    const double spent = std::min(static_cast<double>(columns.size()) / rows, 0.25);
    factors.push_back(std::sqrt((1 + spent) / (1 - spent)));
  }
  return factors;
}

}  // namespace

std::vector<double> independent_draw(Prediction estimate, const Cells& cells, const Units& units,
                                     std::uint64_t seed) {
  return with_noise(std::move(estimate), {}, cells, units, seed);
}

std::vector<bool> JointDrawer::agreement(const Prediction& blend, const Prediction& own,
                                         const Cells& cells) const {
  // As shares of the squared error: what is too little to matter, and what one row lends chance.
  constexpr double kSlight = 0.05;
  constexpr double kChance = 100;
  const Units& units = ensemble_.get().units;
  std::vector<double> departures(units.quantities(), 0);
  std::vector<double> errors(units.quantities(), 0);
  for (std::size_t k = 0; k < own.spreads.size(); ++k) {
    const std::size_t v = units.variable(units.quantity(cells, k));
    departures[v] += std::pow(blend.values[k] - own.values[k], 2);
    errors[v] += std::pow(blend.spreads[k], 2);
  }
  const double allowed = kSlight + kChance / static_cast<double>(grid_.shape()[0]);
  std::vector<bool> agrees;
  for (std::size_t q = 0; q < units.quantities(); ++q) {
    const std::size_t v = units.variable(q);
    agrees.push_back(!own.spreads.empty() && departures[v] <= allowed * errors[v]);
  }
  return agrees;
}

void JointDrawer::choose(const Prediction& blend, const Cells& cells) {
  const Ensemble& ensemble = ensemble_.get();
  const bool records = grid_.order() == 2 && ordered_axes(grid_.axes()).empty();
  Monitor unwatched;
  for (const bool plain : {true, false}) {
    for (std::size_t m = 0; m < ensemble.members.size(); ++m) {
      const Member& member = ensemble.members[m];
      if (!member.method->fills_new_rows || (plain && !(records && member.plain))) continue;
      auto posterior = ensemble.condition(m, grid_, {unwatched});
      if (posterior->draw(cells, 0).empty()) continue;
      adopted_ = records ? agreement(blend, prediction_of(*posterior, cells), cells)
                         : std::vector(ensemble.units.quantities(), false);
      if (plain && std::ranges::count(adopted_, false) > 0) continue;
      posterior_ = std::move(posterior);
      if (records) widening_ = small_sample_factors(grid_, ensemble.units.quantities());
      return;
    }
  }
}

std::vector<double> JointDrawer::draw(Prediction blend, const Cells& cells, const Units& units,
                                      std::uint64_t seed) {
  std::call_once(chosen_, [&] { choose(blend, cells); });
  if (!posterior_) return independent_draw(std::move(blend), cells, units, seed);
  const MemberDraw member{posterior_->draw(cells, seed), prediction_of(*posterior_, cells)};
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    // No Gaussian knows which values rest on their floor.
    if (!adopted_[q] || units.support(q) == Units::Support::floored) continue;
    blend.values[k] = member.expected.values[k];
    const double own = member.expected.spreads[k] * widening_[q];
    // The blend knows how an amount's noise grows with its size, but around another mean.
    const bool grows = units.support(q) == Units::Support::amount;
    blend.spreads[k] = grows ? std::sqrt(own * blend.spreads[k]) : own;
  }
  return with_noise(std::move(blend), member, cells, units, seed);
}

}  // namespace tenfill
