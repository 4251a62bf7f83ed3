#include "select/stack/spread_law.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/state.hpp"

namespace tenfill {
namespace {

/// The first guess of the powers counts for as much as this many gaps.
constexpr double kPriorGaps = 6;
/// How much of the weight of fits without spreads goes to the spreads of the others.
constexpr double kBorrowed = 0.7;
/// In a smooth field, errors grow faster with distance than differences do.
constexpr double kMostRemotePower = 2;
constexpr std::size_t kMostLawCells = 12'000;

/// The terms that follow those of the fits' spreads.
enum LawTerm : std::size_t { kLevelTerm, kRemoteTerm, kRoughTerm, kOtherTerms };

/// The cushion gives 0 a logarithm.
std::vector<float> logarithms_of(std::vector<float> values, double cushion) {
  for (float& value : values)
    value = std::log((value > 0 ? value : 0) + static_cast<float>(cushion));
  return values;
}

/// The weighted mean of `values` over each variable.
std::vector<double> variable_means(std::span<const double> values, std::span<const double> weights,
                                   std::span<const Index> variables, std::size_t count) {
  std::vector<double> sums(count, 0);
  std::vector<double> totals(count, 1e-300);
  for (std::size_t k = 0; k < values.size(); ++k) {
    sums[variables[k]] += weights[k] * values[k];
    totals[variables[k]] += weights[k];
  }
  for (std::size_t v = 0; v < count; ++v) sums[v] /= totals[v];
  return sums;
}

std::vector<double> first_guess(const Evidence& held, std::span<const double> shares) {
  std::vector<double> powers(shares.size() + kOtherTerms, 0);
  double own = 0;
  double others = 0;
  for (std::size_t m = 0; m < shares.size(); ++m)
    (held.spreads[m].empty() ? others : own) += shares[m] + 0.01;
  for (std::size_t m = 0; m < shares.size(); ++m) {
    if (!held.spreads[m].empty())
      powers[m] = (shares[m] + 0.01) / own * std::min(own + kBorrowed * others, 1.0);
  }
  if (!held.clues.remoteness.empty())
    powers[shares.size() + kRemoteTerm] = 1 - std::reduce(powers.begin(), powers.end());
  return powers;
}

}  // namespace

SpreadLaw::SpreadLaw(const Evidence& held, const Units& units, std::span<const float> blend,
                     std::span<const float> sizes, std::span<const std::size_t> gaps,
                     std::span<const double> shares) {
  for (const auto& spreads : held.spreads) {
    cushions_.push_back(1e-9 + 0.03 * std::reduce(spreads.begin(), spreads.end(), 0.0) /
                                   static_cast<double>(sizes.size()));
  }
  // The cells of one gap err together, and count for less than as many by themselves.
  std::vector<double> lengths(std::ranges::max(gaps) + 1, 0);
  for (const std::size_t gap : gaps) lengths[gap] += 1;
  const std::size_t step = sizes.size() / kMostLawCells + 1;
  std::vector<double> weights;
  std::vector<double> ratios;
  std::vector<Index> variables;
  for (std::size_t k = 0; k < sizes.size(); k += step) {
    weights.push_back(1 / std::sqrt(lengths[gaps[k]]));
    ratios.push_back(sizes[k]);
    variables.push_back(static_cast<Index>(units.variable(held.quantities[k])));
  }
  const std::vector<double> guess = first_guess(held, shares);
  std::vector<std::vector<double>> terms(guess.size());
  const auto raise = [&](std::size_t j, double by) {
    for (std::size_t k = 0; k < terms[j].size(); ++k) ratios[k] *= std::exp(-by * terms[j][k]);
  };
  for (std::size_t j = 0; j < terms.size(); ++j) {
    const auto all = logarithms(j, held, units, blend);
    for (std::size_t k = 0; k < all.size(); k += step) terms[j].push_back(all[k]);
    const auto centres = variable_means(terms[j], weights, variables, units.quantities());
    for (std::size_t k = 0; k < terms[j].size(); ++k) terms[j][k] -= centres[variables[k]];
    raise(j, guess[j]);
  }
  powers_ = guess;
  for (int round = 0; round < 5; ++round) {
    for (std::size_t j = 0; j < terms.size(); ++j) {
      if (terms[j].empty()) continue;
      const auto levels = variable_means(ratios, weights, variables, units.quantities());
      double slope = kPriorGaps * (guess[j] - powers_[j]);
      double curvature = kPriorGaps;
      for (std::size_t k = 0; k < ratios.size(); ++k) {
        const double ratio =
            levels[variables[k]] > 0 ? std::min(ratios[k] / levels[variables[k]], 8.0) : 1;
        slope += weights[k] * (ratio - 1) * terms[j][k];
        curvature += weights[k] * std::max(ratio, 1.0) * terms[j][k] * terms[j][k];
      }
      const double power = std::clamp(powers_[j] + slope / curvature, 0.0,
                                      j == shares.size() + kRemoteTerm ? kMostRemotePower : 1.1);
      raise(j, power - powers_[j]);
      powers_[j] = power;
    }
  }
}

std::vector<float> SpreadLaw::logarithms(std::size_t term, const Evidence& evidence,
                                         const Units& units, std::span<const float> blend) const {
  const std::size_t fits = cushions_.size();
  if (term < fits) return logarithms_of(evidence.spreads[term], cushions_[term]);
  if (term == fits + kRemoteTerm) return logarithms_of(evidence.clues.remoteness, 0);
  if (term == fits + kRoughTerm) return logarithms_of(evidence.clues.roughness, 0.05);
  std::vector<float> logs(blend.size(), 0);
  for (std::size_t k = 0; k < logs.size(); ++k) {
    const Index q = evidence.quantities[k];
    if (units.support(q) != Units::Support::amount && units.support(q) != Units::Support::floored)
      continue;
    logs[k] = std::log(
        std::max(blend[k] - static_cast<float>(units.standard(units.least(q), q)), 0.0F) + 0.02F);
  }
  return logs;
}

std::vector<float> SpreadLaw::factors(const Evidence& evidence, const Units& units,
                                      std::span<const float> blend) const {
  std::vector<float> sums(blend.size(), 0);
  for (std::size_t j = 0; j < powers_.size(); ++j) {
    if (powers_[j] == 0) continue;
    const auto logs = logarithms(j, evidence, units, blend);
    for (std::size_t k = 0; k < logs.size(); ++k)
      sums[k] += static_cast<float>(powers_[j]) * logs[k];
  }
  for (float& sum : sums) sum = std::exp(sum);
  return sums;
}

SpreadLaw::SpreadLaw(const ModelState& state, std::size_t members)
    : powers_(state.array("powers").copy<double>()),
      cushions_(state.array("cushions").copy<double>()) {
  require_whole(
      powers_.empty() || (powers_.size() == members + kOtherTerms && cushions_.size() == members),
      "spreads");
}

void SpreadLaw::save(ModelState& state) const {
  state.arrays["powers"] = powers_;
  state.arrays["cushions"] = cushions_;
}

}  // namespace tenfill
