#include "methods/factor/fold_in.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "kernels/small_inverse.hpp"
#include "tenfill/error.hpp"

namespace tenfill::factor {
namespace {

constexpr std::size_t kMostFoldAxes = 64;
constexpr std::size_t kFoldSample = 2048;
/// Fitted numbers are shrunk, and have only about half the variance of the true ones.
constexpr double kUnshrinking = 2;

/// The place of an index in a matrix or a vector that ends with the entry for kUnseen.
std::size_t place_of(std::size_t index, std::size_t size) { return std::min(index, size); }

Matrix<double> principal_axes(const FactorMatrix& rows, std::span<const float> counts) {
  const std::size_t fitted = rows.rows() - 1;
  const std::size_t step = fitted / kFoldSample + 1;
  Matrix<double> offsets((fitted + step - 1) / step, rows.columns());
  double total = 1e-9;
  for (std::size_t k = 0; k < offsets.rows(); ++k) {
    // A row with few cells was shrunk, and shows less than the whole spread.
    const double weight = counts.empty() ? 1 : std::min<double>(counts[k * step], 100);
    total += weight;
    for (std::size_t r = 0; r < rows.columns(); ++r) {
      offsets(k, r) = std::sqrt(weight) * (rows.row(k * step)[r] - rows.row(fitted)[r]);
    }
  }
  Matrix<double> vectors = product(offsets, Transpose::yes, offsets, Transpose::no);
  std::vector<double> values(vectors.rows());
  if (!values.empty()) symmetric_eigen<double>(vectors.view(), values);
  Matrix<double> axes(std::min(values.size(), kMostFoldAxes), rows.columns());
  for (std::size_t k = 0; k < axes.rows(); ++k) {
    const double deviation = std::sqrt(kUnshrinking * std::max(values[k], 0.0) / total);
    for (std::size_t r = 0; r < axes.cols(); ++r) axes(k, r) = deviation * vectors(k, r);
  }
  return axes;
}

/// The same model on other sizes. Indices that it did not have, and those of the first axis from
/// `fitted` on, are unseen.
std::pair<Factorisation, Variances> resized(const Factorisation& model, const Variances& variances,
                                            const Shape& shape, std::size_t fitted) {
  const auto source = [&](std::size_t n, std::size_t i) {
    const bool known = i < shape[n] && (n > 0 || i < fitted);
    return known ? place_of(i, model.shape()[n]) : model.shape()[n];
  };
  Factorisation parts(shape, model.terms(), model.scale(), model.bounds());
  Variances spreads = variances;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    FactorMatrix& matrix = parts.matrices[n];
    for (std::size_t i = 0; i <= shape[n]; ++i) {
      std::copy_n(model.matrices[n].row(source(n, i)), matrix.columns(), matrix.row(i));
    }
    if (variances.noise.empty()) continue;
    for (const auto field : {&Variances::noise, &Variances::doubt}) {
      std::vector<float>& to = (spreads.*field)[n];
      to.resize(shape[n] + 1);
      for (std::size_t i = 0; i <= shape[n]; ++i) to[i] = (variances.*field)[n][source(n, i)];
    }
  }
  for (const PairTable& table : model.tables) {
    const std::size_t a = table.row_axis;
    const std::size_t b = table.column_axis;
    require_memory(4 * static_cast<double>(shape[a]) * static_cast<double>(shape[b]),
                   "a pair table");
    std::vector<float> values(shape[a] * shape[b], 0);
    for (std::size_t i = 0; i < shape[a]; ++i) {
      for (std::size_t j = 0; j < shape[b] && source(a, i) < model.shape()[a]; ++j) {
        if (source(b, j) < model.shape()[b])
          values[i * shape[b] + j] = table.values[i * model.shape()[b] + j];
      }
    }
    parts.tables.push_back({a, b, std::move(values)});
  }
  return {std::move(parts), std::move(spreads)};
}

}  // namespace

/// Some cells as a regression along the principal axes.
struct FoldIn::Evidence {
  Matrix<double> features;
  std::vector<double> weights;

  [[nodiscard]] Matrix<double> gram() const {
    Matrix<double> weighted = features;
    for (std::size_t at = 0; at < weighted.all().size(); ++at) {
      weighted.all()[at] *= weights[at / weighted.cols()];
    }
    return product(weighted, Transpose::yes, features, Transpose::no);
  }
};

FoldIn::FoldIn(const Factorisation& model, const Variances& variances, const RowHabits& habits)
    : model_(model),
      variances_(variances),
      habits_(habits),
      axes_(principal_axes(model.matrices[0], habits.counts)) {
  std::vector<std::vector<Index>> indices(model.order(), std::vector<Index>(kFoldSample / 4));
  Random random(0);
  for (std::size_t n = 0; n < model.order(); ++n) {
    for (Index& index : indices[n]) index = static_cast<Index>(random.below(model.shape()[n]));
  }
  std::vector<std::size_t> all(indices[0].size());
  std::iota(all.begin(), all.end(), 0);
  typical_ = evidence_of(Cells(std::move(indices)), all).gram();
  typical_.scale(1 / static_cast<double>(all.size()));
  for (const PairTable& table : model.tables) {
    // The mean size, weighted by size, since most pairs have no cell and are 0.
    double squares = 0;
    double sizes = 1e-30;
    for (const double value : table.values) {
      squares += value * value;
      sizes += std::abs(value);
    }
    table_variances_.push_back(kUnshrinking * std::pow(squares / sizes, 2));
  }
}

FoldIn::Evidence FoldIn::evidence_of(const Cells& cells,
                                     std::span<const std::size_t> picked) const {
  const Shape& shape = model_.shape();
  Matrix<double> partners(picked.size(), axes_.cols());
  std::ranges::fill(partners.all(), 1.0);
  std::vector<double> weights;
  for (std::size_t k = 0; k < picked.size(); ++k) {
    double noise = variances_.noise.empty() ? habits_.noise : variances_.noise[0].back();
    double doubt = 1e-10;
    for (std::size_t n = 1; n < shape.size(); ++n) {
      const std::size_t i = place_of(cells.axis(n)[picked[k]], shape[n]);
      for (std::size_t t = 0; t < model_.terms().size(); ++t) {
        const Term& term = model_.terms()[t];
        if (!term.has(0) || !term.has(n)) continue;
        const float* row = &model_.block(t, n)(i, 0);
        double* to = &partners(k, model_.first_column(t, 0));
        for (std::size_t r = 0; r < term.rank; ++r) to[r] *= row[r];
      }
      if (variances_.noise.empty()) continue;
      noise *= variances_.noise[n][i];
      doubt += variances_.doubt[n][i];
    }
    weights.push_back(1 / (noise + doubt));
  }
  return {product(partners, Transpose::no, axes_, Transpose::yes), std::move(weights)};
}

Matrix<double> FoldIn::prior_precision(std::size_t row) const {
  // A version 1 model has no counts, so its rows are taken to have had a fair number.
  constexpr double kUnknownCount = 50;
  const bool fitted = row < model_.shape()[0];
  Matrix<double> precision = typical_;
  precision.scale(!fitted ? 0 : habits_.counts.empty() ? kUnknownCount : habits_.counts[row]);
  precision.add_to_diagonal(1);
  return precision;
}

void FoldIn::fit_row(const Cells& cells, std::span<const std::size_t> picked,
                     std::vector<double> misses, bool fitted, Factorisation& parts,
                     Variances& spreads) const {
  const std::size_t row = cells.axis(0)[picked[0]];
  const Evidence evidence = evidence_of(cells, picked);
  const Matrix<double> prior = prior_precision(fitted ? row : kUnseen);
  Matrix<double> covariance = evidence.gram();
  covariance.mix(1, 1, prior);
  invert_with_determinant(covariance.view());
  // The row and its entries of the tables take turns at what is left of the cells.
  Matrix<double> step(1, axes_.rows());
  std::vector<std::map<std::size_t, double>> effects(parts.tables.size());
  for (int turn = 0; turn < (parts.tables.empty() ? 1 : 12); ++turn) {
    Matrix<double> weighted(1, picked.size());
    std::ranges::transform(misses, evidence.weights, weighted.all().begin(), std::multiplies());
    Matrix<double> pull = product(weighted, Transpose::no, evidence.features, Transpose::no);
    pull.mix(1, -1, product(step, Transpose::no, prior, Transpose::no));
    const Matrix<double> move = product(pull, Transpose::no, covariance, Transpose::no);
    step.mix(1, 1, move);
    const Matrix<double> moved = product(move, Transpose::no, evidence.features, Transpose::yes);
    std::ranges::transform(misses, moved.all(), misses.begin(), std::minus());
    for (std::size_t t = 0; t < parts.tables.size(); ++t) {
      PairTable& table = parts.tables[t];
      if (table.row_axis != 0 && table.column_axis != 0) continue;
      const auto entry = [&](std::size_t k) {
        return cells.axis(table.row_axis)[picked[k]] * parts.shape()[table.column_axis] +
               cells.axis(table.column_axis)[picked[k]];
      };
      std::map<std::size_t, std::pair<double, double>> sums;
      for (std::size_t k = 0; k < picked.size(); ++k) {
        auto& [sum, weight] = sums[entry(k)];
        sum += evidence.weights[k] * misses[k];
        weight += evidence.weights[k];
      }
      const double variance = table_variances_[t];
      for (auto& [at, sum] : sums) {
        sum.first = (variance * sum.first - effects[t][at]) / (variance * sum.second + 1);
        effects[t][at] += sum.first;
        table.values[at] += static_cast<float>(sum.first);
      }
      for (std::size_t k = 0; k < picked.size(); ++k) misses[k] -= sums[entry(k)].first;
    }
  }
  const Matrix<double> shift = product(step, Transpose::no, axes_, Transpose::no);
  for (std::size_t r = 0; r < shift.cols(); ++r)
    parts.matrices[0].row(row)[r] += static_cast<float>(shift(0, r));
  if (spreads.doubt.empty()) return;
  // The doubt falls as the variance that a typical cell sees.
  Matrix<double> before = prior;
  invert_with_determinant(before.view());
  const auto seen = [&](const Matrix<double>& matrix) {
    return std::inner_product(matrix.all().begin(), matrix.all().end(), typical_.all().begin(),
                              1e-30);
  };
  spreads.doubt[0][row] *= static_cast<float>(seen(covariance) / seen(before));
}

std::pair<Factorisation, Variances> FoldIn::operator()(const Observations& list,
                                                       std::size_t fitted) const {
  if (list.order() != model_.order()) {
    throw InputError(
        fmt::format("the new data must have {} axes, not {}", model_.order(), list.order()));
  }
  auto result = resized(model_, variances_, list.shape(), fitted);
  const Cells& cells = list.cells();
  const std::vector<double> before = result.first.predict(cells);
  std::map<Index, std::vector<std::size_t>> by_row;
  for (std::size_t k = 0; k < cells.size(); ++k) by_row[cells.axis(0)[k]].push_back(k);
  std::vector<std::span<const std::size_t>> rows;
  for (const auto& row : by_row) rows.emplace_back(row.second);
  run_tasks(axes_.rows() > 0 ? rows.size() : 0, [&](std::size_t at) {
    std::vector<double> misses;
    for (const std::size_t k : rows[at])
      misses.push_back((list.values()[k] - before[k]) / model_.scale().unit);
    fit_row(cells, rows[at], std::move(misses), cells.axis(0)[rows[at][0]] < fitted, result.first,
            result.second);
  });
  return result;
}

}  // namespace tenfill::factor
