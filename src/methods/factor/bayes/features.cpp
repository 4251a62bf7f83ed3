#include "methods/factor/bayes/features.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "kernels/sparse/row_pass.hpp"
#include "kernels/sparse/row_tasks.hpp"
#include "methods/factor/engine.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

/// A row without cells counts as just shorter than the shortest, since a trend that was learned on
/// long rows says nothing of what lies far below them.
FactorMatrix log_counts(const SortedCells& cells) {
  std::size_t least = SIZE_MAX;
  for (std::size_t i = 0; i < cells.rows(); ++i) {
    if (cells.count(i) > 0) least = std::min(least, cells.count(i) - 1);
  }
  FactorMatrix logs(cells.rows() + 1, 2);
  for (std::size_t i = 0; i <= cells.rows(); ++i) {
    const std::size_t count = std::max(i < cells.rows() ? cells.count(i) : 0, least);
    logs.row(i)[0] = std::log1p(static_cast<float>(count));
    logs.row(i)[1] = logs.row(i)[0] * logs.row(i)[0];
  }
  return logs;
}

FactorMatrix cosines(std::size_t rows, std::size_t count) {
  FactorMatrix waves(rows + 1, count);
  for (std::size_t i = 0; i < rows; ++i) {
    const double angle =
        std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(rows);
    for (std::size_t k = 0; k < count; ++k) {
      waves.row(i)[k] = std::cos(static_cast<float>(angle * static_cast<double>(k + 1)));
    }
  }
  return waves;
}

void divide_by_counts(FactorMatrix& matrix, const SortedCells& cells, float power) {
  sparse::for_blocks(cells.rows(), sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const float factor = std::pow(std::max(static_cast<float>(cells.count(i)), 1.0F), -power);
      for (float& entry : std::span(matrix.row(i), matrix.columns())) entry *= factor;
    }
  });
}

/// For each row of `axis`, the sum of its partners' rows, over its count to this power.
FactorMatrix partner_sums(const CellList& list, std::size_t axis, std::size_t other,
                          const FactorMatrix& partners, float power) {
  FactorMatrix sums(list.shape()[axis] + 1, partners.columns());
  sparse::sum_partners(list.by(axis), sparse::slot_of(other, axis), partners, sums);
  list.share(axis, sums);
  divide_by_counts(sums, list.by(axis), power);
  return sums;
}

/// Turns the columns into their principal components, of length 1. Those of no length become 0.
void make_orthonormal(FactorMatrix& matrix) {
  const std::size_t size = matrix.columns();
  const auto copy = [&](std::size_t row, float* out) { std::copy_n(matrix.row(row), size, out); };
  std::vector<double> vectors = cross_products(size, copy, matrix);
  std::vector<double> values(size);
  symmetric_eigen<double>({vectors.data(), size, size}, values);
  FactorMatrix turn(size, size);
  for (std::size_t k = 0; k < size && values[k] > 1e-6 * values[0]; ++k) {
    for (std::size_t j = 0; j < size; ++j) {
      turn.row(k)[j] = static_cast<float>(vectors[k * size + j] / std::sqrt(values[k]));
    }
  }
  sparse::for_blocks(matrix.rows(), sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    const Buffer<float> rows(matrix.row(first), matrix.row(end));
    multiply<float>({rows.data(), end - first, size, matrix.stride()}, Transpose::no, turn.view(),
                    Transpose::yes, {matrix.row(first), end - first, size, matrix.stride()});
  });
}

/// The leading left singular vectors of the table of who meets whom, by subspace iteration. Each
/// row of the table is divided by the root of its count, as in SVD++, and each column by the fourth
/// root of its own, so that the most popular partners do not take all the vectors.
FactorMatrix meeting_vectors(const CellList& list, std::size_t axis, std::size_t other,
                             std::size_t count, std::uint64_t seed) {
  constexpr int kRounds = 2;
  FactorMatrix right(list.shape()[other] + 1, count);
  scatter(right.view(), 0, 1, seed, ~axis);
  for (int round = 0;; ++round) {
    FactorMatrix left = partner_sums(list, axis, other, right, 0.5);
    make_orthonormal(left);
    if (round == kRounds) return left;
    divide_by_counts(left, list.by(axis), 0.5);
    right = partner_sums(list, other, axis, left, 0.5);
  }
}

/// What a feature is computed from.
enum class Basis { row, cells };

/// A feature of a row's only cell would let the fit explain that very cell, and say nothing of the
/// row's other cells. So features of cells fade as rows get short.
float trust(Basis basis, std::size_t cells) {
  const float count = std::max(static_cast<float>(cells), 1.0F);
  return basis == Basis::row ? 1 : (count - 1) / (count + 4);
}

/// Gives each column mean 0 and deviation 1 over the rows with cells, and applies `trust`.
void standardise(FactorMatrix& matrix, const SortedCells& cells, Basis basis) {
  const std::size_t size = matrix.columns();
  const auto is_filled = [&](std::size_t i) { return i < cells.rows() && cells.count(i) > 0; };
  std::vector<double> sums(size, 0);
  std::vector<double> squares(size, 0);
  double filled = 0;
  for (std::size_t i = 0; i < cells.rows(); ++i) {
    if (!is_filled(i)) continue;
    ++filled;
    for (std::size_t k = 0; k < size; ++k) {
      const double entry = matrix.row(i)[k];
      sums[k] += entry;
      squares[k] += entry * entry;
    }
  }
  std::vector<float> means(size);
  std::vector<float> factors(size);
  for (std::size_t k = 0; k < size; ++k) {
    const double variance = (squares[k] - sums[k] * sums[k] / filled) / filled;
    means[k] = static_cast<float>(sums[k] / filled);
    factors[k] =
        variance > 1e-6 * squares[k] / filled ? 1 / std::sqrt(static_cast<float>(variance)) : 0;
  }
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    const float known = trust(basis, is_filled(i) ? cells.count(i) : 0);
    float* row = matrix.row(i);
    for (std::size_t k = 0; k < size; ++k) row[k] = known * (row[k] - means[k]) * factors[k];
  }
}

/// Collects groups of columns.
class FeatureBuilder {
 public:
  explicit FeatureBuilder(const SortedCells& cells) : cells_(cells) {}

  /// Adds the columns as bands of `band` columns and then of doubling widths.
  void add(FactorMatrix columns, std::size_t band, Basis basis) {
    standardise(columns, cells_, basis);
    const std::size_t first = bands_.back();
    for (std::size_t end = band; bands_.back() < first + columns.columns(); end *= 2) {
      bands_.push_back(first + std::min(end, columns.columns()));
    }
    groups_.push_back(std::move(columns));
  }

  [[nodiscard]] Features build() const {
    Features features{{cells_.rows() + 1, bands_.back()}, bands_};
    for (std::size_t i = 0; i <= cells_.rows(); ++i) {
      float* out = features.rows.row(i);
      *out++ = 1;
      for (const FactorMatrix& group : groups_)
        out = std::copy_n(group.row(i), group.columns(), out);
    }
    return features;
  }

 private:
  const SortedCells& cells_;
  std::vector<FactorMatrix> groups_;
  std::vector<std::size_t> bands_{1};
};

/// A column for each of the commonest labels that two rows or more have.
FactorMatrix label_columns(const Values& labels, std::size_t most) {
  std::map<double, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!std::isnan(labels[i])) members[labels[i]].push_back(i);
  }
  std::vector<std::vector<std::size_t>> groups;
  for (auto& label : members) {
    if (label.second.size() > 1) groups.push_back(std::move(label.second));
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& rows) { return rows.size(); });
  FactorMatrix columns(labels.size() + 1, std::min(groups.size(), most));
  for (std::size_t k = 0; k < columns.columns(); ++k) {
    for (const std::size_t i : groups[k]) columns.row(i)[k] = 1;
    // The unseen row stands at the mean.
    columns.row(labels.size())[k] =
        static_cast<float>(groups[k].size()) / static_cast<float>(labels.size());
  }
  return columns;
}

/// Each standardised number to this power. What is not known stands at the mean.
FactorMatrix number_columns(const std::vector<Values>& numbers, std::size_t rows, int power) {
  FactorMatrix columns(rows + 1, numbers.size());
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const Moments all = moments(numbers[k]);
    for (std::size_t i = 0; i < rows && all.deviation > 0; ++i) {
      const double z = std::clamp((numbers[k][i] - all.mean) / all.deviation, -6.0, 6.0);
      if (!std::isnan(z)) columns.row(i)[k] = static_cast<float>(power == 1 ? z : z * z - 1);
    }
  }
  return columns;
}

void add_covariates(FeatureBuilder& builder, const std::vector<Covariate>& covariates,
                    std::size_t rows) {
  constexpr std::size_t kMostLevels = 96;
  std::vector<Values> numbers;
  std::vector<Values> curved;
  for (const Covariate& covariate : covariates) {
    if (covariate.values.size() != rows) continue;
    if (covariate.role == Covariate::Role::label) {
      builder.add(label_columns(covariate.values, kMostLevels), kMostLevels, Basis::row);
      continue;
    }
    numbers.push_back(covariate.values);
    const Moments all = moments(covariate.values);
    const auto values = covariate.values.copy<double>();
    if (std::ranges::any_of(values, [&](double x) { return x > all.least && x < all.most; }))
      curved.push_back(covariate.values);
  }
  builder.add(number_columns(numbers, rows, 1), numbers.size(), Basis::row);
  builder.add(number_columns(curved, rows, 2), curved.size(), Basis::row);
}

void add_implicit(FeatureBuilder& builder, const CellList& list, std::size_t axis,
                  const std::vector<AxisDesign>& axes, std::uint64_t seed) {
  constexpr std::size_t kTimeWaves = 6;
  constexpr std::size_t kPlaceWaves = 16;
  constexpr std::size_t kVectors = 48;
  const Shape& shape = list.shape();
  // Features take a few bytes a cell at most, once that is worth counting.
  const std::size_t room = std::max(std::size_t{1} << 21, list.count() / 8) / shape[axis];
  builder.add(log_counts(list.by(axis)), 2, Basis::row);
  if (axes[axis].in_order) {
    builder.add(cosines(shape[axis], std::min({kPlaceWaves, shape[axis] / 4, room / 4})), 4,
                Basis::row);
  }
  std::optional<std::size_t> partner;
  for (std::size_t m = 0; m < list.order(); ++m) {
    if (m == axis) continue;
    const auto traits = axes[m].chained ? cosines(shape[m], kTimeWaves) : log_counts(list.by(m));
    builder.add(partner_sums(list, axis, m, traits, 1), traits.columns(), Basis::cells);
    if (!axes[m].chained && (!partner || shape[m] > shape[*partner])) partner = m;
  }
  if (partner) {
    const std::size_t count = std::min({kVectors, shape[axis] / 4, shape[*partner] / 2, room / 2});
    if (count > 0) builder.add(meeting_vectors(list, axis, *partner, count, seed), 3, Basis::cells);
  }
}

}  // namespace

Features features_of(const CellList& list, std::size_t axis, const std::vector<AxisDesign>& axes,
                     std::uint64_t seed) {
  FeatureBuilder builder(list.by(axis));
  add_covariates(builder, axes[axis].covariates, list.shape()[axis]);
  if (axes[axis].implicit) add_implicit(builder, list, axis, axes, seed);
  return builder.build();
}

}  // namespace tenfill::factor
