#include "methods/series/block_ridge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "kernels/axis_product.hpp"
#include "kernels/field/vectors.hpp"
#include "kernels/owned_matrix.hpp"
#include "kernels/scratch.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kRidgeFolds = 5;

/// Of the features, a column of ones and the target, over a sample of these rows.
Matrix<double> gram_of_rows(const Features& features, std::span<const float> target,
                            const std::vector<std::size_t>& rows, std::size_t stride) {
  const std::size_t width = features.size() + 2;
  const std::size_t count = (rows.size() + stride - 1) / stride;
  Matrix<double> gram(width, width);
  if (count == 0) return gram;
  Field table(width * count, 1);
  for (std::size_t j = 0; j < width; ++j) {
    if (j == features.size()) continue;
    const float* column = j < features.size() ? features[j].data() : target.data();
    for (std::size_t k = 0; k < count; ++k) table[j * count + k] = column[rows[k * stride]];
  }
  axis_gram({width, count}, 0, table.data(), gram.view());
  return gram;
}

/// The weights, and −1 for the target. Each feature's penalty is a share of its own variance.
std::vector<double> ridge_weights(const Matrix<double>& gram, std::span<const std::size_t> groups,
                                  const std::vector<double>& penalties) {
  const std::size_t ones = gram.rows() - 2;
  const double count = gram(ones, ones) + 1e-9;
  Matrix<double> normal(ones + 1, ones + 1);
  std::vector<double> weights(&gram(ones + 1, 0), &gram(ones + 1, 0) + ones + 2);
  for (std::size_t i = 0; i <= ones; ++i) {
    std::copy_n(&gram(i, 0), ones + 1, &normal(i, 0));
    const double scatter = std::max(gram(i, i) - gram(i, ones) * gram(i, ones) / count, 0.0);
    normal(i, i) += i < ones ? penalties[groups[i]] * (scatter + 1e-4 * count) : 1e-9;
  }
  if (cholesky(normal.view())) {
    cholesky_solve<double>(normal.view(), {weights.data(), 1, ones + 1});
  } else {
    std::ranges::fill(weights, 0.0);
  }
  weights.back() = -1;
  return weights;
}

double squared_error(const Matrix<double>& gram, const std::vector<double>& weights) {
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t j = 0; j < weights.size(); ++j) sum += weights[i] * gram(i, j) * weights[j];
  }
  return sum;
}

struct RidgeTrial {
  double error = 0;
  /// A row for each fold, fitted without it.
  Matrix<double> weights;
};

/// Moves one group's penalty at a time, and returns all that was tried.
std::vector<RidgeTrial> search_penalties(const Matrix<double>& all,
                                         const std::vector<Matrix<double>>& grams,
                                         std::span<const std::size_t> groups) {
  std::vector<Matrix<double>> rests(kRidgeFolds, all);
  for (std::size_t f = 0; f < kRidgeFolds; ++f) rests[f].mix(1, -1, grams[f]);
  std::vector<RidgeTrial> trials;
  std::set<std::vector<double>> seen;
  std::vector<double> best(groups.empty() ? 0 : std::ranges::max(groups) + 1, 0.02);
  double least = std::numeric_limits<double>::infinity();
  const auto improves = [&](std::vector<double> penalties) {
    if (!seen.insert(penalties).second) return false;
    RidgeTrial& trial = trials.emplace_back(RidgeTrial{0, {kRidgeFolds, all.rows()}});
    std::array<double, kRidgeFolds> errors{};
    share_loop(kRidgeFolds, all.rows() > 48, [&](std::size_t f) {
      const auto weights = ridge_weights(rests[f], groups, penalties);
      errors[f] = squared_error(grams[f], weights);
      std::ranges::copy(weights, &trial.weights(f, 0));
    });
    trial.error = std::accumulate(errors.begin(), errors.end(), 0.0);
    if (!(trial.error < 0.995 * least)) return false;
    least = trial.error;
    best = std::move(penalties);
    return true;
  };
  improves(best);
  for (std::size_t turn = 0; turn < 2 * best.size(); ++turn) {
    const auto moves = [&](double factor) {
      std::vector<double> penalties = best;
      const double penalty = penalties[turn % best.size()] *= factor;
      return penalty > 1e-7 && penalty < 1e3 && improves(std::move(penalties));
    };
    const double factor = moves(0.125) ? 0.125 : 8;
    while (moves(factor)) {
    }
  }
  return trials;
}

/// So few runs cannot tell close trials apart, so each counts by its likelihood.
Matrix<double> averaged_weights(const std::vector<RidgeTrial>& trials, double runs) {
  const double least =
      std::max(std::ranges::min_element(trials, {}, &RidgeTrial::error)->error, 1e-12);
  Matrix<double> sum(kRidgeFolds, trials[0].weights.cols());
  double total = 0;
  for (const RidgeTrial& trial : trials) {
    const double share = std::pow(least / std::max(trial.error, least), runs);
    sum.mix(1, share, trial.weights);
    total += share;
  }
  sum.scale(1 / total);
  return sum;
}

}  // namespace

BlockRidge::BlockRidge(const Features& features, std::span<const std::size_t> groups,
                       std::span<const float> target, std::size_t run, std::vector<float>& fitted) {
  constexpr std::size_t kMostRows = 12000;
  std::vector<std::vector<std::size_t>> folds(kRidgeFolds);
  std::size_t known = 0;
  for (std::size_t t = 0; t < target.size(); ++t) {
    if (!std::isnan(target[t])) folds[known++ / run % kRidgeFolds].push_back(t);
  }
  Matrix<double> all(features.size() + 2, features.size() + 2);
  std::vector<Matrix<double>> grams(kRidgeFolds);
  run_tasks(kRidgeFolds, [&](std::size_t f) {
    grams[f] = gram_of_rows(features, target, folds[f], (known / kMostRows) | 1);
  });
  for (const Matrix<double>& gram : grams) all.mix(1, 1, gram);

  const std::size_t runs = known / run + 1;
  const auto unseen =
      averaged_weights(search_penalties(all, grams, groups), static_cast<double>(runs));
  weights.assign(features.size() + 1, 0);
  for (std::size_t f = 0; f < kRidgeFolds; ++f) {
    for (std::size_t j = 0; j < weights.size(); ++j)
      weights[j] += static_cast<float>(unseen(f, j) / kRidgeFolds);
  }
  fitted = predict(features, target.size());
  for (std::size_t f = 0; f < kRidgeFolds; ++f) {
    for (const std::size_t t : folds[f]) fitted[t] = static_cast<float>(unseen(f, features.size()));
    for (std::size_t j = 0; j < features.size(); ++j) {
      const auto weight = static_cast<float>(unseen(f, j));
      for (const std::size_t t : folds[f]) fitted[t] += weight * features[j][t];
    }
  }
}

std::vector<float> BlockRidge::predict(const Features& features, std::size_t rows) const {
  std::vector<float> sums(rows, weights.back());
  for (std::size_t j = 0; j < features.size(); ++j) add_scaled(sums, weights[j], features[j]);
  return sums;
}

}  // namespace tenfill
