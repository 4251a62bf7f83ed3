#include "methods/factor/open_form.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill::factor {
namespace {

/// Writes a term from column `at` on, and gives the columns that it took.
std::size_t open_term(const Factorisation& parts, std::size_t t, std::size_t at, Factors& open) {
  const Term& term = parts.terms()[t];
  const bool is_bias = term.order() == 1;
  const double unit = std::pow(parts.scale().unit, 1 / static_cast<double>(term.order()));
  for (std::size_t n = 0; n < parts.order(); ++n) {
    if (!term.has(n)) continue;
    const auto block = parts.block(t, n);
    for (std::size_t i = 0; i < parts.shape()[n]; ++i) {
      for (std::size_t r = 0; r < term.rank; ++r) {
        if (is_bias) {
          open.biases[n][i] += unit * block(i, r);
        } else {
          open.factors[n][i * open.rank + at + r] = unit * block(i, r);
        }
      }
    }
  }
  return is_bias ? 0 : term.rank;
}

std::size_t table_rank(const Shape& shape, const PairTable& table) {
  return std::min(shape[table.row_axis], shape[table.column_axis]);
}

std::size_t open_table(const Factorisation& parts, const PairTable& table, std::size_t at,
                       Factors& open) {
  const Shape& shape = parts.shape();
  const std::size_t rank = table_rank(shape, table);
  const std::size_t width = shape[table.column_axis];
  const bool wide = rank < width;
  const std::size_t shorter = wide ? table.row_axis : table.column_axis;
  const std::size_t longer = wide ? table.column_axis : table.row_axis;
  for (std::size_t r = 0; r < rank; ++r) {
    for (std::size_t i = 0; i < rank; ++i) {
      open.factors[shorter][i * open.rank + at + r] = i == r ? 1 : 0;
    }
    for (std::size_t i = 0; i < shape[longer]; ++i) {
      const float value = table.values[wide ? r * width + i : i * width + r];
      open.factors[longer][i * open.rank + at + r] = parts.scale().unit * value;
    }
  }
  return rank;
}

}  // namespace

Factors open_form(const Factorisation& parts) {
  Factors open{
      .mean = parts.scale().offset, .least = parts.bounds().least, .most = parts.bounds().most};
  for (const Term& term : parts.terms()) open.rank += term.order() > 1 ? term.rank : 0;
  for (const PairTable& table : parts.tables) open.rank += table_rank(parts.shape(), table);
  for (const std::size_t length : parts.shape()) {
    require_memory(static_cast<double>(length * open.rank * sizeof(double)), "a factor matrix");
    open.biases.emplace_back(length, 0);
    open.factors.emplace_back(length * open.rank, 1);
  }
  std::size_t at = 0;
  for (std::size_t t = 0; t < parts.terms().size(); ++t) at += open_term(parts, t, at, open);
  for (const PairTable& table : parts.tables) at += open_table(parts, table, at, open);
  return open;
}

}  // namespace tenfill::factor
