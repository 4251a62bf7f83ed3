#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/normal.hpp"
#include "tenfill/compare.hpp"

namespace tenfill {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// Ranks from 1, with ties sharing their mean. NaN ranks last.
std::vector<double> mid_ranks(std::vector<double> values) {
  std::ranges::replace_if(
      values, [](double x) { return std::isnan(x); }, HUGE_VAL);
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    value = static_cast<double>((first - sorted.begin()) + (last - sorted.begin()) + 1) / 2;
  }
  return values;
}

/// The range that `count` standard normal numbers stay within with probability 0.95.
double studentized_range(double count) {
  constexpr double kStep = 0.05;
  double low = 0;
  double high = 20;
  while (high - low > 1e-9) {
    const double range = (low + high) / 2;
    double share = 0;
    for (double z = -8; z < 8; z += kStep) {
      const double between = normal_cdf(z + range) - normal_cdf(z);
      share += std::exp(-z * z / 2) * std::pow(between, count - 1);
    }
    (share * count * kStep / std::sqrt(2 * std::numbers::pi) < 0.95 ? low : high) = range;
  }
  return low;
}

void add_friedman(RankTests& tests, const std::vector<std::vector<double>>& errors) {
  const auto n = static_cast<double>(errors.size());
  const auto k = static_cast<double>(errors[0].size());
  const double middle = (k + 1) / 2;
  std::vector<double> sums(errors[0].size(), 0);
  double total = 0;
  for (const auto& block : errors) {
    const auto ranks = mid_ranks(block);
    for (std::size_t m = 0; m < ranks.size(); ++m) {
      sums[m] += ranks[m];
      total += (ranks[m] - middle) * (ranks[m] - middle);
    }
  }
  double between = 0;
  for (const double sum : sums) {
    between += (sum - n * middle) * (sum - n * middle);
    tests.mean_ranks.push_back(sum / n);
  }
  // Kendall's W: 0 where the blocks do not agree at all, and 1 where they all do.
  const double agreement = total > 0 ? between / (n * total) : 0;
  tests.chi_squared = n * (k - 1) * agreement;
  tests.chi_squared_p = boost::math::gamma_q((k - 1) / 2, tests.chi_squared / 2, InDoubles());
  tests.f = agreement < 1 ? (n - 1) * agreement / (1 - agreement) : HUGE_VAL;
  tests.f_p = boost::math::ibetac((k - 1) / 2, (k - 1) * (n - 1) / 2, agreement, InDoubles());
  // The F distribution would call full agreement impossible. Its chance is that of every other
  // block drawing the first one's order.
  if (agreement == 1) tests.f_p = std::pow(std::tgamma(k + 1), 1 - n);
  tests.critical_difference = studentized_range(k) * std::sqrt(k * (k + 1) / (12 * n));
}

/// The chance that random signs give the positive ranks a sum of at most `sum`.
double signed_rank_tail(const std::vector<double>& ranks, double sum) {
  constexpr std::size_t kMostForExact = 200;
  if (ranks.size() > kMostForExact) {
    const double mean = std::accumulate(ranks.begin(), ranks.end(), 0.0) / 2;
    const double variance = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0) / 4;
    return normal_cdf((sum - mean) / std::sqrt(variance));
  }
  // Doubled, tied ranks are whole numbers too.
  std::vector<double> chances(static_cast<std::size_t>(2 * sum) + 1, 0);
  chances[0] = 1;
  for (const double rank : ranks) {
    const auto step = static_cast<std::size_t>(2 * rank);
    for (std::size_t s = chances.size(); s-- > 0;) {
      chances[s] = (chances[s] + (s >= step ? chances[s - step] : 0)) / 2;
    }
  }
  return std::accumulate(chances.begin(), chances.end(), 0.0);
}

PairTest wilcoxon(const std::vector<std::vector<double>>& errors, std::size_t first,
                  std::size_t second) {
  std::vector<double> gains;
  std::vector<double> sizes;
  for (const auto& block : errors) {
    const double gain = block[second] - block[first];
    if (gain == 0 || std::isnan(gain)) continue;
    gains.push_back(gain);
    sizes.push_back(std::abs(gain));
  }
  const auto ranks = mid_ranks(sizes);
  PairTest test{first, second};
  double won = 0;
  double lost = 0;
  for (std::size_t b = 0; b < gains.size(); ++b) {
    ++(gains[b] > 0 ? test.wins : test.losses);
    (gains[b] > 0 ? won : lost) += ranks[b];
  }
  test.statistic = std::min(won, lost);
  test.p = std::min(1.0, 2 * signed_rank_tail(ranks, test.statistic));
  return test;
}

void add_holm(std::vector<PairTest>& pairs) {
  std::vector<PairTest*> rising;
  for (PairTest& pair : pairs) rising.push_back(&pair);
  std::ranges::stable_sort(rising, {}, &PairTest::p);
  double highest = 0;
  for (std::size_t k = 0; k < rising.size(); ++k) {
    highest = std::max(highest, static_cast<double>(rising.size() - k) * rising[k]->p);
    rising[k]->p_holm = std::min(highest, 1.0);
  }
}

}  // namespace

RankTests rank_tests(const std::vector<std::vector<double>>& errors) {
  const std::size_t count = errors.empty() ? 0 : errors[0].size();
  if (errors.size() < 2 || count < 2 ||
      std::ranges::any_of(errors, [count](const auto& block) { return block.size() != count; })) {
    throw InputError("rank tests need two or more methods, each scored in two or more blocks");
  }
  RankTests tests{.blocks = errors.size()};
  add_friedman(tests, errors);
  for (std::size_t first = 0; first < count; ++first) {
    for (std::size_t second = first + 1; second < count; ++second) {
      tests.pairs.push_back(wilcoxon(errors, first, second));
    }
  }
  add_holm(tests.pairs);
  return tests;
}

}  // namespace tenfill
