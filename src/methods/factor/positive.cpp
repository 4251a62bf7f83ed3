#include "methods/factor/positive.hpp"

#include <algorithm>
#include <numeric>

namespace tenfill::factor {

std::vector<SearchRange> positive_search(const Observations& data, const Settings& given,
                                         SearchRange penalty, int rank) {
  std::vector<SearchRange> ranges;
  if (!given.contains(penalty.key)) {
    ranges.push_back(
        {"shrink", multiples(PositiveOptions::kShrink, {16, 4, 2, 1, 0.4, 0.1, 0.02, 2e-3, 0}), 3});
  }
  ranges.push_back(std::move(penalty));
  ranges.push_back(rank_range(data, rank));
  return ranges;
}

double Ridge::fallback(double unit, std::size_t order) const {
  return usual * penalty_unit(unit, order);
}

SearchRange Ridge::range(std::string key, const Observations& data, std::size_t order) const {
  const double middle = fallback(uncentred(moments(data.values())).unit, order);
  return {std::move(key), multiples(middle, {300, 100, 30, 10, 3, 1, 0.1, 0.01, 1e-5}), 5};
}

Pull start_term(Penalised& fit, std::size_t t, double mean, double spread, double lambda,
                double shrink, std::uint64_t seed) {
  const Term& term = fit.model.terms()[t];
  const double unit = fit.list.scale().unit;
  const auto order = static_cast<double>(term.order());
  const auto rank = static_cast<double>(term.rank);
  // Data with a mean near 0, which only wspred takes, still needs factors that are not.
  const double size = std::pow(std::max(std::abs(mean / unit), 0.01) / rank, 1 / order);
  const double level = mean == 0 ? 0 : size;
  Pull pull{.by_count = lambda / penalty_unit(unit, term.order()),
            .fixed = shrink * rank * std::pow(size, 2 * (order - 1))};
  for (std::size_t n = fit.list.order(); n-- > 0;) {
    if (!term.has(n)) continue;
    pull.anchor = mean < 0 && n == term.first_axis() ? -level : level;
    scatter(fit.model.block(t, n), std::copysign(size, pull.anchor), spread * size, seed,
            t * kMaxOrder + n);
    fit.penalty.set(t, n, pull);
  }
  return pull;
}

Step multiply_factors(Penalised& fit) {
  constexpr float kNoZeroDivision = 1e-20F;
  std::size_t last = 0;
  for (std::size_t n = 0; n < fit.list.order(); ++n) {
    FactorMatrix& matrix = fit.model.matrices[n];
    if (matrix.columns() == 0) continue;
    fit.engine.sum(last = n, sparse::Sums::observed_and_fitted, [&](const sparse::RowSums& sums) {
      std::array<float, kMostColumns> precision;
      std::array<float, kMostColumns> mean;
      fit.penalty.describe(n, sums.row, precision.data(), mean.data());
      float* row = matrix.row(sums.row);
#pragma omp simd
      for (std::size_t r = 0; r < matrix.columns(); ++r) {
        row[r] = row[r] * (sums.observed[r] + precision[r] * mean[r]) /
                 (sums.fitted[r] + precision[r] * row[r] + kNoZeroDivision);
      }
    });
  }
  return fit.report(fit.engine.sum(last, sparse::Sums::none, nullptr));
}

std::unique_ptr<Model> fit_multiplicative(std::string kind, const Observations& data,
                                          const Term& term, const Ridge& ridge,
                                          const PositiveOptions& options,
                                          const FitContext& context) {
  const Moments values = moments(data.values());
  const CellList list(data, values, uncentred(values));
  const double lambda = options.lambda.value_or(ridge.fallback(list.scale().unit, term.order()));
  const double shrink = options.shrink_or_default();
  Penalised fit(list, {term}, list.bounds(), ridge.power);
  start_term(fit, 0, values.mean, kStartSpread, lambda, shrink, context.seed);
  Summary summary = fit.run([&] { return multiply_factors(fit); }, options, context.monitor);
  return fit.finish(std::move(kind), std::move(summary), {{"lambda", lambda}, {"shrink", shrink}});
}

Term main_pair(const std::vector<Axis>& axes, std::size_t rank) {
  Term pair{0, rank};
  for (const bool time : {false, true}) {
    for (std::size_t n = 0; n < axes.size() && pair.order() < 2; ++n) {
      if (axes[n].time == time) pair.axes |= 1U << n;
    }
  }
  return pair;
}

Groups group_cells(const Observations& list, const Term& pair) {
  std::vector<std::pair<std::size_t, std::size_t>> keyed(list.count());
  for (std::size_t k = 0; k < keyed.size(); ++k) keyed[k].second = k;
  for (std::size_t n = 0; n < list.order(); ++n) {
    if (!pair.has(n)) continue;
    const auto column = list.cells().axis(n);
    for (auto& [key, place] : keyed) key = key * list.shape()[n] + column[place];
  }
  std::ranges::sort(keyed);
  Groups groups{std::vector<double>(keyed.size()), {}};
  for (std::size_t first = 0, end = 0; first < keyed.size(); first = end) {
    double sum = 0;
    for (; end < keyed.size() && keyed[end].first == keyed[first].first; ++end) {
      sum += list.values()[keyed[end].second];
    }
    groups.firsts.push_back(keyed[first].second);
    for (std::size_t k = first; k < end; ++k) {
      groups.means[keyed[k].second] = sum / static_cast<double>(end - first);
    }
  }
  return groups;
}

}  // namespace tenfill::factor
