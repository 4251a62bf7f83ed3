#include "select/stack/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/owned_matrix.hpp"

namespace tenfill {
namespace {

std::vector<double> squares_by_gap(std::span<const float> errors,
                                   std::span<const std::size_t> gaps) {
  std::vector<double> squares(std::ranges::max(gaps) + 1, 0);
  for (std::size_t k = 0; k < errors.size(); ++k)
    squares[gaps[k]] += static_cast<double>(errors[k]) * errors[k];
  return squares;
}

/// Gaps are dealt into this many parts, each of which judges the others' weights.
constexpr std::size_t kParts = 6;

/// The last member wins ties.
std::size_t best_alone(const Matrix<double>& gram) {
  std::size_t best = gram.rows() - 1;
  for (std::size_t m = 0; m < gram.rows(); ++m) best = gram(m, m) < gram(best, best) ? m : best;
  return best;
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

/// The errors of the fit that is best alone.
std::vector<float> errors_of_the_best(const BlendProblem& problem) {
  double least = HUGE_VAL;
  std::vector<float> best(problem.truth.size(), 0);
  for (std::vector<float> errors : problem.predictions) {
    for (std::size_t k = 0; k < errors.size(); ++k) errors[k] -= problem.truth[k];
    const double sum = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
    if (!(sum < least && sum > 0)) continue;
    least = sum;
    best = std::move(errors);
  }
  return best;
}

/// A long gap in which something odd happened would alone decide the weights, so it counts less.
std::vector<double> gap_weights(const BlendProblem& problem, std::span<const float> errors) {
  constexpr double kLent = 8;
  // Up to a pixel, a large error is no freak.
  constexpr double kPixel = 3;
  std::vector<double> squares = squares_by_gap(errors, problem.gaps);
  std::vector<double> cells(squares.size(), 0);
  for (std::size_t k = 0; k < errors.size(); ++k) cells[problem.gaps[k]] += 1;
  const double usual =
      std::reduce(squares.begin(), squares.end()) / static_cast<double>(errors.size());
  for (std::size_t g = 0; g < squares.size(); ++g) {
    const double size = usual > 0 ? (squares[g] / usual + kLent) / (cells[g] + kLent) : 1;
    squares[g] = std::pow(size, -0.5 * std::max(cells[g] - kPixel, 0.0) / (cells[g] + kLent));
  }
  return squares;
}

double blend_error(const Matrix<double>& gram, const std::vector<double>& weights) {
  double error = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    error += weights[i] * std::inner_product(weights.begin(), weights.end(), &gram(i, 0), 0.0);
  }
  return error;
}

/// The products of the members' errors, the baseline's last, summed over some cells.
struct ErrorGram {
  explicit ErrorGram(std::size_t size) : products(size, size) {}

  void add(const ErrorGram& other, double share = 1) {
    products.mix(1, share, other.products);
    cells += share * other.cells;
    gaps += share * other.gaps;
  }
  [[nodiscard]] double least() const {
    return products(best_alone(products), best_alone(products));
  }
  /// Also counts `lent` gaps like those of `wider`, with errors of this one's size.
  void lean_on(const ErrorGram& wider, double lent) {
    const double size = wider.least() > 0 ? least() / gaps / wider.least() : 0;
    products.mix(1, lent * size, wider.products);
    gaps += lent;
  }

  Matrix<double> products;
  double cells = 0;
  double gaps = 0;
};

/// How many gaps like its parent's a kind also counts, and a parent like all.
struct Lending {
  double parent;
  double sibling;
};

/// One for each kind and part.
class ErrorGrams {
 public:
  ErrorGrams(const BlendProblem& problem, std::span<const float> spreads)
      : size_(problem.predictions.size() + 1),
        scheme_(problem.scheme),
        grams_(scheme_.count() * kParts, ErrorGram(size_)) {
    std::vector<float> best = errors_of_the_best(problem);
    const std::vector<double> by_gap = gap_weights(problem, best);
    for (std::size_t k = 0; k < best.size(); ++k)
      best[k] *= static_cast<float>(std::sqrt(by_gap[problem.gaps[k]]));
    hedge_ = 1 / effective_gaps(best, problem.gaps);
    std::vector<double> errors(size_);
    std::vector<bool> seen((std::ranges::max(problem.gaps) + 1) * scheme_.siblings, false);
    for (std::size_t k = 0; k < problem.truth.size(); ++k) {
      for (std::size_t m = 0; m < size_; ++m) {
        errors[m] =
            (m + 1 < size_ ? static_cast<double>(problem.predictions[m][k]) : 0) - problem.truth[k];
      }
      ErrorGram& gram = grams_[problem.kinds[k] * kParts + problem.gaps[k] % kParts];
      auto counted = seen[problem.gaps[k] * scheme_.siblings + problem.kinds[k] % scheme_.siblings];
      gram.gaps += !counted || gram.cells == 0 ? 1 : 0;
      counted = true;
      gram.cells += 1;
      const double weight = by_gap[problem.gaps[k]] / (spreads.empty() ? 1 : spreads[k]);
      for (std::size_t i = 0; i < size_; ++i) {
        double* row = &gram.products(i, 0);
        for (std::size_t j = 0; j < size_; ++j) row[j] += weight * errors[i] * errors[j];
      }
    }
  }

  /// From all parts but `without`: `size_` weights for each kind.
  [[nodiscard]] std::vector<std::vector<double>> weights(std::size_t without, Lending lent) const {
    const auto own = by_kind(without);
    std::vector parents(scheme_.parents, ErrorGram(size_));
    ErrorGram all(size_);
    for (std::size_t kind = 0; kind < own.size(); ++kind)
      parents[kind / scheme_.siblings].add(own[kind]);
    for (const ErrorGram& parent : parents) all.add(parent);
    const std::vector<double> overall = hedged_weights(all);
    std::vector<std::vector<double>> result;
    for (ErrorGram& parent : parents) {
      const auto usual =
          parents.size() == 1 ? overall : leaning_weights(parent, all, overall, lent.parent);
      for (std::size_t sibling = 0; sibling < scheme_.siblings; ++sibling) {
        ErrorGram gram = own[result.size()];
        result.push_back(
            scheme_.siblings == 1 ? usual : leaning_weights(gram, parent, usual, lent.sibling));
      }
    }
    return result;
  }

  /// Each part's error under the weights of the others, as a deviance in which each kind has its
  /// own variance. Otherwise the kind with the largest errors would decide for all.
  [[nodiscard]] double crossed_error(Lending lent) const {
    std::vector<double> errors(scheme_.count(), 1e-300);
    std::vector<double> cells(scheme_.count(), 0);
    for (std::size_t part = 0; part < kParts; ++part) {
      const auto all = weights(part, lent);
      for (std::size_t kind = 0; kind < all.size(); ++kind) {
        errors[kind] +=
            std::max(blend_error(grams_[kind * kParts + part].products, all[kind]), 0.0);
        cells[kind] += grams_[kind * kParts + part].cells;
      }
    }
    const double usual =
        std::reduce(errors.begin(), errors.end()) / std::reduce(cells.begin(), cells.end());
    double deviance = 0;
    for (std::size_t kind = 0; kind < errors.size(); ++kind)
      deviance += cells[kind] * std::log(errors[kind] + (0.02 * cells[kind] + 3) * usual);
    return deviance;
  }

  /// The sums of the kinds that have cells, each leaning a little on all, and hedged.
  [[nodiscard]] std::vector<ErrorGram> steadied(double caution) const {
    constexpr double kLent = 60;
    std::vector<ErrorGram> own = by_kind(kParts);
    std::erase_if(own, [](const ErrorGram& gram) { return gram.cells == 0; });
    ErrorGram all(size_);
    for (const ErrorGram& gram : own) all.add(gram);
    for (ErrorGram& gram : own) {
      gram.lean_on(all, std::min(kLent, all.gaps / static_cast<double>(own.size())));
      gram.products.add_to_diagonal(caution * hedge_ * gram.least());
    }
    return own;
  }

 private:
  [[nodiscard]] std::vector<ErrorGram> by_kind(std::size_t without) const {
    std::vector own(scheme_.count(), ErrorGram(size_));
    for (std::size_t at = 0; at < grams_.size(); ++at) {
      if (at % kParts != without && grams_[at].cells > 0) own[at / kParts].add(grams_[at]);
    }
    return own;
  }

  /// Makes `own` lean on `wider`, whose weights are `usual`, and gives its weights. Where one fit
  /// alone is clearly better for it than the usual blend, it hardly leans.
  [[nodiscard]] std::vector<double> leaning_weights(ErrorGram& own, const ErrorGram& wider,
                                                    const std::vector<double>& usual,
                                                    double lent) const {
    const bool apart = own.cells > 0 && own.least() < std::exp(-0.1 - 3 / std::sqrt(own.gaps)) *
                                                          blend_error(own.products, usual);
    if (own.cells == 0 || (lent == HUGE_VAL && !apart)) {
      own = wider;
      return usual;
    }
    own.lean_on(wider, apart ? 0.1 : lent);
    return hedged_weights(own);
  }

  [[nodiscard]] std::vector<double> hedged_weights(ErrorGram gram) const {
    const std::size_t best = best_alone(gram.products);
    gram.products.add_to_diagonal(std::max(hedge_, 1 / std::max(gram.gaps, 1.0)) *
                                  gram.products(best, best));
    return least_on_simplex(gram.products);
  }

  std::size_t size_;
  CellKinds scheme_;
  std::vector<ErrorGram> grams_;
  double hedge_;
};

BlendWeights without_baseline(const std::vector<std::vector<double>>& all) {
  BlendWeights result{all[0].size() - 1};
  for (const auto& weights : all)
    result.weights.insert(result.weights.end(), weights.begin(), weights.end() - 1);
  return result;
}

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

double effective_gaps(std::span<const float> errors, std::span<const std::size_t> gaps) {
  const std::vector<double> squares = squares_by_gap(errors, gaps);
  const double sum = std::reduce(squares.begin(), squares.end());
  return sum > 0
             ? sum * sum / std::inner_product(squares.begin(), squares.end(), squares.begin(), 0.0)
             : HUGE_VAL;
}

double small_sample_widening(std::span<const float> sizes, std::span<const std::size_t> gaps) {
  // The 90 % quantile of t grows by this many times the relative variance of the scale.
  constexpr double kSlope = 1.85;
  const double total = std::reduce(sizes.begin(), sizes.end(), 0.0);
  std::vector<double> excess(std::ranges::max(gaps) + 1, 0);
  for (std::size_t k = 0; k < sizes.size(); ++k)
    excess[gaps[k]] += sizes[k] / total - 1 / static_cast<double>(sizes.size());
  const double seen = std::inner_product(excess.begin(), excess.end(), excess.begin(), 0.0);
  // One more gap that is a single draw stands for what so few cannot show.
  return 1 + kSlope * seen + 1 / std::pow(effective_gaps(sizes, gaps), 2);
}

std::vector<double> mean_by_kind(std::span<const float> sizes, std::span<const Index> kinds,
                                 CellKinds scheme) {
  constexpr double kLent = 4;
  // An exact fit still has float32's rounding in standard form.
  constexpr double kLeastSize = 1e-9;
  std::vector<double> sums(scheme.count(), 0);
  std::vector<double> counts(scheme.count(), 0);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    sums[kinds[k]] += sizes[k];
    counts[kinds[k]] += 1;
  }
  const auto leaning = [&](std::size_t first, std::size_t count, double wider) {
    return (std::reduce(&sums[first], &sums[first] + count) + kLent * wider) /
           (std::reduce(&counts[first], &counts[first] + count) + kLent);
  };
  const double all = std::reduce(sums.begin(), sums.end()) / static_cast<double>(sizes.size());
  std::vector<double> means;
  for (std::size_t kind = 0; kind < scheme.count(); ++kind) {
    const double parent = leaning(kind - kind % scheme.siblings, scheme.siblings, all);
    means.push_back(std::max(leaning(kind, 1, parent), kLeastSize));
  }
  return means;
}

SubsetError subset_error(const BlendProblem& problem, std::span<const float> spreads,
                         double caution) {
  return
      [kinds = ErrorGrams(problem, spreads).steadied(caution)](std::vector<std::size_t> members) {
        members.push_back(kinds[0].products.rows() - 1);
        double error = 0;
        for (const ErrorGram& kind : kinds) {
          const Matrix<double> gram = kind.products.pick(members, members);
          error += blend_error(gram, least_on_simplex(gram));
        }
        return error;
      };
}

Blend fit_blend(const BlendProblem& problem, std::span<const float> spreads) {
  const ErrorGrams grams(problem, spreads);
  Lending best{HUGE_VAL, HUGE_VAL};
  double least = grams.crossed_error(best);
  for (const auto& [level, count] : {std::pair(&Lending::parent, problem.scheme.parents),
                                     std::pair(&Lending::sibling, problem.scheme.siblings)}) {
    for (const double lent : {1000.0, 100.0, 10.0, 1.0}) {
      if (count == 1) break;
      Lending trial = best;
      trial.*level = lent;
      const double error = grams.crossed_error(trial);
      if (error < least) best = trial;
      least = std::min(least, error);
    }
  }
  Blend blend{without_baseline(grams.weights(kParts, best)),
              std::vector<float>(problem.truth.size(), 0)};
  const std::size_t members = problem.predictions.size();
  std::vector<BlendWeights> crossed;
  for (std::size_t part = 0; part < kParts; ++part)
    crossed.push_back(without_baseline(grams.weights(part, best)));
  for (std::size_t k = 0; k < problem.truth.size(); ++k) {
    const double* weights =
        crossed[problem.gaps[k] % kParts].weights.data() + problem.kinds[k] * members;
    for (std::size_t m = 0; m < members; ++m)
      blend.cross_fitted[k] += static_cast<float>(weights[m]) * problem.predictions[m][k];
  }
  return blend;
}

}  // namespace tenfill
