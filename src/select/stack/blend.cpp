#include "select/stack/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/owned_matrix.hpp"

namespace tenfill {
namespace {

/// Gaps are dealt into this many parts, each of which judges the others' weights.
constexpr std::size_t kParts = 6;

/// The last member wins ties.
std::size_t best_alone(const Matrix<double>& gram) {
  std::size_t best = gram.rows() - 1;
  for (std::size_t m = 0; m < gram.rows(); ++m) best = gram(m, m) < gram(best, best) ? m : best;
  return best;
}

/// How many gaps of equal error would tell as much of the best fit's error as these do.
double effective_gaps(const BlendProblem& problem) {
  double least = HUGE_VAL;
  double count = HUGE_VAL;
  for (const auto& predictions : problem.predictions) {
    std::vector<double> squares(std::ranges::max(problem.gaps) + 1, 0);
    for (std::size_t k = 0; k < predictions.size(); ++k) {
      squares[problem.gaps[k]] += std::pow(predictions[k] - problem.truth[k], 2);
    }
    const double sum = std::reduce(squares.begin(), squares.end());
    if (!(sum < least && sum > 0)) continue;
    least = sum;
    count = sum * sum / std::inner_product(squares.begin(), squares.end(), squares.begin(), 0.0);
  }
  return count;
}

/// The w ≥ 0 with Σw = 1 of least wᵀGw, by moving weight between the two members that gain most.
std::vector<double> least_on_simplex(const Matrix<double>& gram) {
  const std::size_t size = gram.rows();
  const std::size_t best = best_alone(gram);
  std::vector<double> weights(size, 0);
  weights[best] = 1;
  std::vector<double> slopes(&gram(best, 0), &gram(best, 0) + size);
  for (int round = 0; round < 200; ++round) {
    struct {
      double gain = 0, amount = 0;
      std::size_t from = 0, to = 0;
    } move;
    for (std::size_t from = 0; from < size; ++from) {
      for (std::size_t to = 0; to < size && weights[from] > 0; ++to) {
        const double slope = slopes[from] - slopes[to];
        const double curvature = gram(from, from) + gram(to, to) - 2 * gram(from, to);
        if (!(slope > 0 && curvature > 0)) continue;
        const double amount = std::min(weights[from], slope / curvature);
        const double gain = amount * (2 * slope - amount * curvature);
        if (gain > move.gain) move = {gain, amount, from, to};
      }
    }
    if (move.gain <= 1e-7 * gram(best, best)) break;
    weights[move.from] -= move.amount;
    weights[move.to] += move.amount;
    for (std::size_t m = 0; m < size; ++m) {
      slopes[m] += move.amount * (gram(move.to, m) - gram(move.from, m));
    }
  }
  return weights;
}

/// The products of the members' errors, the baseline's last, summed by kind and part.
class ErrorGrams {
 public:
  ErrorGrams(const BlendProblem& problem, std::span<const float> spreads)
      : size_(problem.predictions.size() + 1),
        kinds_(problem.kind_count),
        grams_(kinds_ * kParts, Matrix<double>(size_, size_)),
        counts_(grams_.size(), 0) {
    std::vector<double> errors(size_);
    for (std::size_t k = 0; k < problem.truth.size(); ++k) {
      for (std::size_t m = 0; m < size_; ++m) {
        errors[m] =
            (m + 1 < size_ ? static_cast<double>(problem.predictions[m][k]) : 0) - problem.truth[k];
      }
      const std::size_t at = problem.kinds[k] * kParts + problem.gaps[k] % kParts;
      counts_[at] += 1;
      const double weight = spreads.empty() ? 1 : 1 / spreads[k];
      for (std::size_t i = 0; i < size_; ++i) {
        for (std::size_t j = 0; j < size_; ++j) grams_[at](i, j) += weight * errors[i] * errors[j];
      }
    }
    hedge_ = 1 / effective_gaps(problem);
  }

  /// From all parts but `without`. Each kind also counts `lent` cells like those of all kinds.
  [[nodiscard]] BlendWeights weights(std::size_t without, double lent) const {
    std::vector own(kinds_, Matrix<double>(size_, size_));
    Matrix<double> all(size_, size_);
    double count = 0;
    for (std::size_t at = 0; at < grams_.size(); ++at) {
      if (at % kParts == without) continue;
      own[at / kParts].mix(1, 1, grams_[at]);
      all.mix(1, 1, grams_[at]);
      count += counts_[at];
    }
    BlendWeights result{size_ - 1};
    for (Matrix<double>& gram : own) {
      gram.mix(1, lent / std::max(count, 1.0), all);
      const std::size_t best = best_alone(gram);
      gram.add_to_diagonal(hedge_ * gram(best, best));
      const auto weights = least_on_simplex(gram);
      result.weights.insert(result.weights.end(), weights.begin(), weights.end() - 1);
    }
    return result;
  }

  /// The least error of a blend of just these members and the baseline, with weights for each kind.
  [[nodiscard]] double least_error(std::vector<std::size_t> members) const {
    members.push_back(size_ - 1);
    double error = 0;
    for (std::size_t kind = 0; kind < kinds_; ++kind) {
      Matrix<double> gram(members.size(), members.size());
      for (std::size_t part = 0; part < kParts; ++part)
        gram.mix(1, 1, grams_[kind * kParts + part].pick(members, members));
      const auto weights = least_on_simplex(gram);
      for (std::size_t i = 0; i < members.size(); ++i) {
        error += weights[i] * std::inner_product(weights.begin(), weights.end(), &gram(i, 0), 0.0);
      }
    }
    return error;
  }

 private:
  std::size_t size_;
  std::size_t kinds_;
  std::vector<Matrix<double>> grams_;
  std::vector<double> counts_;
  double hedge_ = 0;
};

}  // namespace

std::vector<float> BlendWeights::apply(const Features& predictions,
                                       std::span<const Index> kinds) const {
  std::vector<float> blend(kinds.size(), 0);
  for (std::size_t m = 0; m < members; ++m) {
    for (std::size_t k = 0; k < blend.size(); ++k) {
      blend[k] += static_cast<float>(weights[kinds[k] * members + m]) * predictions[m][k];
    }
  }
  return blend;
}

std::vector<double> BlendWeights::shares(std::span<const Index> kinds) const {
  std::vector<double> means(members, 0);
  for (const Index kind : kinds) {
    for (std::size_t m = 0; m < members; ++m) {
      means[m] += weights[kind * members + m] / static_cast<double>(kinds.size());
    }
  }
  return means;
}

std::vector<double> mean_by_kind(std::span<const float> sizes, std::span<const Index> kinds,
                                 std::size_t kind_count) {
  constexpr double kLent = 4;
  // An exact fit still has float32's rounding in standard form.
  constexpr double kLeastSize = 1e-9;
  double all = 0;
  for (const double size : sizes) all += size / static_cast<double>(sizes.size());
  std::vector<double> means(kind_count, kLent * all);
  std::vector<double> counts(kind_count, kLent);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    means[kinds[k]] += sizes[k];
    counts[kinds[k]] += 1;
  }
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    means[kind] = std::max(means[kind] / counts[kind], kLeastSize);
  }
  return means;
}

std::vector<Addition> order_by_gain(const BlendProblem& problem, std::span<const float> spreads) {
  const ErrorGrams grams(problem, spreads);
  std::vector<std::size_t> members(problem.predictions.size());
  std::iota(members.begin(), members.end(), 0);
  std::vector<Addition> order;
  double before = grams.least_error({});
  for (std::size_t taken = 0; taken < members.size(); ++taken) {
    std::vector<std::size_t> trial(members.data(), members.data() + taken + 1);
    double least = HUGE_VAL;
    for (std::size_t m = taken; m < members.size(); ++m) {
      trial.back() = members[m];
      const double error = grams.least_error(trial);
      if (error < least) std::swap(members[taken], members[m]);
      least = std::min(least, error);
    }
    order.push_back({members[taken], before > 0 ? 1 - least / before : 0});
    before = least;
  }
  return order;
}

Blend fit_blend(const BlendProblem& problem, std::span<const float> spreads) {
  const auto& [predictions, truth, kinds, kind_count, gaps] = problem;
  const ErrorGrams grams(problem, spreads);
  Blend best;
  double least = std::numeric_limits<double>::infinity();
  for (const double lent : {1e12, 2000.0, 200.0, 20.0}) {
    std::vector<float> fitted(truth.size());
    double loss = 0;
    for (std::size_t part = 0; part < kParts; ++part) {
      const auto blend = grams.weights(part, lent).apply(predictions, kinds);
      for (std::size_t k = 0; k < truth.size(); ++k) {
        if (gaps[k] % kParts != part) continue;
        fitted[k] = blend[k];
        loss += std::pow(blend[k] - truth[k], 2) / (spreads.empty() ? 1 : spreads[k]);
      }
    }
    if (best.cross_fitted.empty() || loss < least) {
      best = {grams.weights(kParts, lent), std::move(fitted)};
      least = loss;
    }
    if (kind_count == 1) break;
  }
  return best;
}

}  // namespace tenfill
