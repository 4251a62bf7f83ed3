#include "select/stack/draws.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/normal.hpp"
#include "core/random.hpp"
#include "methods/common/registry.hpp"
#include "problem/profile.hpp"
#include "problem/structure.hpp"
#include "problem/tally.hpp"
#include "select/stack/run_levels.hpp"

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

/// Replaces a category's weights by a 1 and 0s: the level at this point, from 0 to 1, of their sum.
void pick_level(std::span<double> channels, double point) {
  double left = point * std::reduce(channels.begin(), channels.end());
  std::size_t level = 0;
  for (; level + 1 < channels.size() && left >= channels[level]; ++level) left -= channels[level];
  std::ranges::fill(channels, 0);
  channels[level] = 1;
}

/// The same where a member has drawn the level `drawn` from its own `shares`. That level stays as
/// often as the probabilities allow (a maximal coupling), so that it suits what was drawn beside
/// it.
void draw_level(std::span<double> channels, std::span<const double> shares, std::size_t drawn,
                Random& random) {
  const double total = std::max(std::reduce(channels.begin(), channels.end()), 1e-300);
  const bool stays = random.uniform() * shares[drawn] <= channels[drawn] / total;
  for (std::size_t l = 0; l < channels.size(); ++l)
    channels[l] = stays ? (l == drawn ? 1 : 0) : std::max(channels[l] / total - shares[l], 0.0);
  pick_level(channels, random.uniform());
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
std::vector<double> with_noise(Prediction estimate, const MemberDraw& member,
                               std::span<const double> noise, const Cells& cells,
                               const Units& units, Random& random) {
  using Support = Units::Support;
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
      const auto channels = std::span(means).subspan(k, width);
      const auto is_mark = [](double value) { return std::abs(value * (1 - value)) < 1e-3; };
      if (!drawn.empty() && std::ranges::all_of(drawn, is_mark)) {
        draw_level(channels, part(member.expected.values),
                   std::ranges::max_element(drawn) - drawn.begin(), random);
      } else {
        pick_level(channels, normal_cdf(noise[k]));
      }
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

/// For each quantity, the share of the variance of its draws that follows their noise in a line. So
/// much of a correlation of the noise comes through: for rain, which is mostly 0, about half.
std::vector<double> linear_shares(const Prediction& blend, const Cells& cells, const Units& units) {
  constexpr std::size_t kDrawn = 4000;
  struct Sums {
    double cross = 0, noise = 0, drawn = 0;
  };
  std::vector<Sums> sums(units.quantities());
  Random random(0, 5);
  for (std::size_t done = 0; done < kDrawn; done += cells.size()) {
    const auto noise = noise_of({}, cells, units, random);
    const auto drawn = with_noise(blend, {}, noise, cells, units, random);
    for (std::size_t k = 0; k < noise.size(); ++k) {
      const double error = (drawn[k] - blend.values[k]) / (blend.spreads[k] + 1e-300);
      Sums& own = sums[units.quantity(cells, k)];
      own = {own.cross + error * noise[k], own.noise + noise[k] * noise[k],
             own.drawn + error * error};
    }
  }
  std::vector<double> shares;
  for (const auto& [cross, noise, drawn] : sums)
    shares.push_back(drawn > 0 ? std::max(cross * cross / (noise * drawn), 0.3) : 1);
  return shares;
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

/// Over about how many steps of an axis a member's noise goes together: the variance of its sums
/// over blocks of steps, as a multiple of that of independent noise.
double memory_of(const Posterior& posterior, const Cells& cells, std::size_t axis,
                 const Units& units) {
  constexpr std::size_t kBlock = 32;
  const std::size_t trials = std::clamp<std::size_t>(10'000 / (cells.size() + 1), 1, 8);
  const std::size_t step = strides(posterior.shape())[axis];
  const auto offsets = cells.offsets(posterior.shape());
  MemberDraw member{{}, prediction_of(posterior, cells)};
  Random random(0, 4);
  double together = 0;
  double apart = 1e-9;
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    member.values = posterior.draw(cells, seed);
    const auto noise = noise_of(member, cells, units, random);
    std::unordered_map<std::size_t, double> sums;
    for (std::size_t k = 0; k < noise.size(); ++k) {
      double& sum = sums[offsets[k] - cells.axis(axis)[k] % kBlock * step];
      together += noise[k] * (noise[k] + 2 * sum);
      apart += noise[k] * noise[k];
      sum += noise[k];
    }
  }
  return together / apart;
}

}  // namespace

std::vector<double> independent_draw(Prediction estimate, const Cells& cells, const Units& units,
                                     std::uint64_t seed) {
  Random random(seed, 4);
  const auto noise = noise_of({}, cells, units, random);
  return with_noise(std::move(estimate), {}, noise, cells, units, random);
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

void JointDrawer::choose_for_records(const Prediction& blend, const Cells& cells) {
  const Ensemble& ensemble = ensemble_.get();
  widening_ = small_sample_factors(grid_, ensemble.units.quantities());
  for (const bool plain : {true, false}) {
    for (std::size_t m = 0; m < ensemble.members.size(); ++m) {
      auto posterior = !plain || ensemble.members[m].plain ? if_it_draws(m, cells) : nullptr;
      if (!posterior) continue;
      adopted_ = agreement(blend, prediction_of(*posterior, cells), cells);
      if (plain && std::ranges::count(adopted_, false) > 0) continue;
      posterior_ = std::move(posterior);
      return;
    }
  }
}

void JointDrawer::choose_for_grid(const Cells& cells) {
  constexpr double kClearlyLonger = 1.3;
  constexpr std::size_t kFewestReadings = 100;
  const Ensemble& ensemble = ensemble_.get();
  const auto ordered = ordered_axes(grid_.axes());
  adopted_.assign(ensemble.units.quantities(), false);
  double longest = 0;
  const auto consider = [&](std::shared_ptr<const Posterior> posterior) {
    if (!posterior) return;
    const double memory =
        ordered.empty() ? 1 : memory_of(*posterior, cells, ordered[0], ensemble.units);
    if (posterior_ && memory <= kClearlyLonger * longest) return;
    posterior_ = std::move(posterior);
    longest = memory;
  };
  for (std::size_t m = 0; m < ensemble.members.size(); ++m) consider(if_it_draws(m, cells));
  // The race may have dropped every method that knows how long a series remembers.
  const bool lacking = ordered.size() == 1 || (!ordered.empty() && !posterior_);
  if (!lacking || grid_.count() < kFewestReadings) return;
  Monitor unwatched;
  consider(find_base_method("kalman")->fit(grid_, {}, {unwatched})->condition(grid_, {unwatched}));
}

void JointDrawer::measure_levels(const Prediction& blend, const Cells& cells,
                                 const HeldOut& judged) {
  constexpr double kEnoughRuns = 40;
  if (judged.truth.empty()) return;
  const Units& units = ensemble_.get().units;
  std::vector<double> errors;
  for (std::size_t k = 0; k < judged.truth.size(); ++k)
    errors.push_back((judged.truth[k] - judged.predicted[k]) / (judged.spreads[k] + 1e-300));
  const auto held = LongRuns(judged.cells, judged.spreads, grid_, units).levels(errors);
  const LongRuns runs(cells, blend.spreads, grid_, units);
  const auto still = runs.levels(std::vector<double>(cells.size()));
  double count = 0;
  for (const auto& level : still) count += level.runs;
  if (count == 0 || std::ranges::max(held, {}, &LongRuns::Level::runs).runs == 0) return;

  const double trials = std::ceil(kEnoughRuns / count);
  own_levels_.assign(held.size(), 0);
  MemberDraw member{{}, prediction_of(*posterior_, cells)};
  Random random(0, 4);
  for (std::uint64_t seed = 0; static_cast<double>(seed) < trials; ++seed) {
    member.values = posterior_->draw(cells, seed);
    const auto levels = runs.levels(noise_of(member, cells, units, random));
    for (std::size_t q = 0; q < held.size(); ++q) own_levels_[q] += levels[q].square / trials;
  }
  const auto shares = linear_shares(blend, cells, units);
  for (std::size_t q = 0; q < held.size(); ++q) {
    const double square = held[q].square;
    const double seen = held[q].runs;
    // The member's own level counts as one more held-out run. The logarithm of few is too low.
    const double apart = std::log(square / own_levels_[q]) + 1 / seen;
    const bool told = seen > 0 && square > 0 && own_levels_[q] > 0;
    const double level = own_levels_[q] * (told ? std::exp(apart * seen / (seen + 1)) : 1);
    // Noise for an amount must go together more, by what its shape will take away.
    const double lost = std::max(level - still[q].chance, 0.0) * (1 / shares[q] - 1);
    true_levels_.push_back(level + std::min(lost, std::max(1 - level, 0.0)));
  }
}

std::shared_ptr<const Posterior> JointDrawer::if_it_draws(std::size_t member,
                                                          const Cells& cells) const {
  const Ensemble& ensemble = ensemble_.get();
  if (!ensemble.members[member].method->fills_new_rows) return nullptr;
  Monitor unwatched;
  auto posterior = ensemble.condition(member, grid_, {unwatched});
  return posterior->draw(cells, 0).empty() ? nullptr : posterior;
}

std::vector<double> JointDrawer::draw(Prediction blend, const Cells& cells, const Units& units,
                                      const HeldOut& judged, std::uint64_t seed) {
  std::call_once(chosen_, [&] {
    is_unordered_matrix(grid_) ? choose_for_records(blend, cells) : choose_for_grid(cells);
    if (posterior_ && !ordered_axes(grid_.axes()).empty()) measure_levels(blend, cells, judged);
  });
  if (!posterior_) return independent_draw(std::move(blend), cells, units, seed);
  const MemberDraw member{posterior_->draw(cells, seed), prediction_of(*posterior_, cells)};
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::size_t q = units.quantity(cells, k);
    // No Gaussian knows which values rest on their floor.
    if (!adopted_[q] || units.support(q) == Units::Support::floored) continue;
    if (blend.spreads[k] < Certainties::kLargestError * member.expected.spreads[k]) continue;
    blend.values[k] = member.expected.values[k];
    const double own = member.expected.spreads[k] * widening_[q];
    // The blend knows how an amount's noise grows with its size, but around another mean.
    const bool grows = units.support(q) == Units::Support::amount;
    blend.spreads[k] = grows ? std::sqrt(own * blend.spreads[k]) : own;
  }
  Random random(seed, 4);
  auto noise = noise_of(member, cells, units, random);
  if (!true_levels_.empty())
    LongRuns(cells, blend.spreads, grid_, units).relevel(own_levels_, true_levels_, noise);
  return with_noise(std::move(blend), member, noise, cells, units, random);
}

}  // namespace tenfill
