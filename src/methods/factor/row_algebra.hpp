#pragma once

#include <functional>
#include <numeric>

#include "core/parallel.hpp"
#include "kernels/sparse/factor_matrix.hpp"

namespace tenfill::factor {

// Sums over the rows of a tall matrix. The threads take blocks of rows in float32, and the blocks
// are added in float64 in a fixed order, so the result does not depend on the threads.

/// The `size` sums to which `add` adds what the rows from `first` to `end` give.
[[nodiscard]] std::vector<double> sum_blocks(
    std::size_t rows, std::size_t size,
    const std::function<void(std::size_t first, std::size_t end, float* sums)>& add);

/// Σ term(row), all in float64. `term` may change that row.
template <class Term>
[[nodiscard]] double sum_over(std::size_t rows, const Term& term) {
  const auto sums = map_blocks(rows, kBlockCells / 2, [&](std::size_t first, std::size_t end) {
    double sum = 0;
    for (std::size_t row = first; row < end; ++row) sum += term(row);
    return sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// Calls use(row) for each, where that is little work.
template <class Use>
void for_rows(std::size_t rows, const Use& use) {
  run_blocks(rows, kBlockCells / 2, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) use(row);
  });
}

/// Lᵀ·right, row-major, where `left` writes the `columns` entries of each row of L.
[[nodiscard]] std::vector<double> cross_products(
    std::size_t columns, const std::function<void(std::size_t row, float* out)>& left,
    const sparse::FactorMatrix& right);

}  // namespace tenfill::factor
