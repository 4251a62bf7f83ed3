#include "methods/factor/factorisation.hpp"

#include <algorithm>

#include "kernels/sparse/products.hpp"
#include "kernels/sparse/row_tasks.hpp"

namespace tenfill::factor {

Term cp_term(std::size_t order, std::size_t rank) { return {(1U << order) - 1, rank}; }

std::vector<Term> with_biases(std::vector<Term> terms, std::size_t order) {
  // With one axis, any other term would be a bias again.
  std::erase_if(terms, [](const Term& term) { return term.order() < 2; });
  for (std::size_t n = 0; n < order; ++n) terms.push_back({1U << n, 1});
  return terms;
}

std::size_t columns_of(std::span<const Term> terms, std::size_t axis) {
  std::size_t columns = 0;
  for (const Term& term : terms) columns += term.has(axis) ? term.rank : 0;
  return columns;
}

bool copy_terms(const Factorisation& from, Factorisation& to) {
  if (from.shape() != to.shape() ||
      !std::ranges::equal(from.terms(), to.terms(), {}, &Term::axes, &Term::axes))
    return false;
  for (std::size_t t = 0; t < to.terms().size(); ++t) {
    for (std::size_t n = 0; n < to.order(); ++n) {
      if (!to.terms()[t].has(n)) continue;
      const auto old = from.block(t, n);
      const auto block = to.block(t, n);
      for (std::size_t i = 0; i < block.rows; ++i)
        std::copy_n(&old(i, 0), std::min(old.cols, block.cols), &block(i, 0));
    }
  }
  return true;
}

Factorisation::Factorisation(Shape shape, std::vector<Term> terms, Scale scale, Bounds bounds)
    : shape_(std::move(shape)), terms_(std::move(terms)), scale_(scale), bounds_(bounds) {
  std::erase_if(terms_, [](const Term& term) { return term.rank == 0; });
  for (std::size_t n = 0; n < order(); ++n) {
    const std::size_t columns = columns_of(terms_, n);
    require_memory(static_cast<double>(shape_[n] * sparse::padded(columns) * sizeof(float)),
                   "a factor matrix of this rank");
    matrices.emplace_back(shape_[n] + 1, columns);
  }
}

std::size_t Factorisation::first_column(std::size_t term, std::size_t axis) const {
  return columns_of(std::span(terms_).first(term), axis);
}

MatrixView<const float> Factorisation::block(std::size_t term, std::size_t axis) const {
  const FactorMatrix& matrix = matrices[axis];
  return {matrix.row(0) + first_column(term, axis), matrix.rows(), terms_[term].rank,
          matrix.stride()};
}

MatrixView<float> Factorisation::block(std::size_t term, std::size_t axis) {
  const auto view = std::as_const(*this).block(term, axis);
  return {const_cast<float*>(view.data), view.rows, view.cols, view.stride};
}

std::vector<double> Factorisation::predict(const Cells& cells) const {
  std::vector<double> all(cells.size(), 0);
  sparse::for_blocks(all.size(), sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    const std::span<double> sums(&all[first], end - first);
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      std::vector<sparse::IndexedFactor> factors;
      for (std::size_t n = 0; n < order(); ++n) {
        if (terms_[t].has(n)) factors.push_back({block(t, n), &cells.axis(n)[first]});
      }
      sparse::add_products(factors, sums);
    }
    for (const PairTable& table : tables) {
      const auto rows = cells.axis(table.row_axis);
      const auto columns = cells.axis(table.column_axis);
      const std::size_t width = shape_[table.column_axis];
      for (std::size_t k = first; k < end; ++k) {
        const bool seen = rows[k] < shape_[table.row_axis] && columns[k] < width;
        if (seen) all[k] += table.values[rows[k] * width + columns[k]];
      }
    }
    for (double& sum : sums) {
      sum = std::clamp(scale_.offset + scale_.unit * sum, bounds_.least, bounds_.most);
    }
  });
  return all;
}

}  // namespace tenfill::factor
