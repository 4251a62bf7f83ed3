#include "select/stack/blend.hpp"

#include <algorithm>
#include <cmath>

#include "methods/gaussian/owned_matrix.hpp"

namespace tenfill {
namespace {

/// The w ≥ 0 with Σw = 1 of least wᵀGw, by moving weight between the two members that gain most.
std::vector<double> least_on_simplex(const Matrix<double>& gram) {
  const std::size_t size = gram.rows();
  std::size_t best = size - 1;
  for (std::size_t m = 0; m < size; ++m) best = gram(m, m) < gram(best, best) ? m : best;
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
  ErrorGrams(const Features& predictions, std::span<const float> truth,
             std::span<const Index> kinds, std::size_t kind_count, std::span<const Index> parts,
             std::span<const float> weights)
      : size_(predictions.size() + 1),
        kinds_(kind_count),
        grams_(kind_count * kParts, Matrix<double>(size_, size_)),
        counts_(grams_.size(), 0) {
    std::vector<double> errors(size_);
    for (std::size_t k = 0; k < truth.size(); ++k) {
      for (std::size_t m = 0; m < size_; ++m) {
        errors[m] = (m + 1 < size_ ? static_cast<double>(predictions[m][k]) : 0) - truth[k];
      }
      const std::size_t at = kinds[k] * kParts + parts[k];
      counts_[at] += 1;
      const double weight = weights[k];
      for (std::size_t i = 0; i < size_; ++i) {
        for (std::size_t j = 0; j < size_; ++j) grams_[at](i, j) += weight * errors[i] * errors[j];
      }
    }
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
      const auto weights = least_on_simplex(gram);
      result.weights.insert(result.weights.end(), weights.begin(), weights.end() - 1);
    }
    return result;
  }

 private:
  std::size_t size_;
  std::size_t kinds_;
  std::vector<Matrix<double>> grams_;
  std::vector<double> counts_;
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

std::vector<double> overall_weights(const Features& predictions, std::span<const float> truth) {
  const std::vector<Index> alike(truth.size(), 0);
  return ErrorGrams(predictions, truth, alike, 1, alike, std::vector<float>(truth.size(), 1))
      .weights(kParts, 0)
      .weights;
}

Blend fit_blend(const Features& predictions, std::span<const float> truth,
                std::span<const Index> kinds, std::size_t kind_count, std::span<const Index> parts,
                std::span<const float> weights) {
  const ErrorGrams grams(predictions, truth, kinds, kind_count, parts, weights);
  Blend best;
  double least = std::numeric_limits<double>::infinity();
  for (const double lent : {1e12, 2000.0, 200.0, 20.0}) {
    std::vector<float> fitted(truth.size());
    double loss = 0;
    for (std::size_t part = 0; part < kParts; ++part) {
      const auto blend = grams.weights(part, lent).apply(predictions, kinds);
      for (std::size_t k = 0; k < truth.size(); ++k) {
        if (parts[k] != part) continue;
        fitted[k] = blend[k];
        loss += weights[k] * std::pow(blend[k] - truth[k], 2);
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
