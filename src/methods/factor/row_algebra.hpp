#pragma once

#include <functional>

#include "kernels/sparse/factor_matrix.hpp"

namespace tenfill::factor {

// Sums over the rows of a tall matrix. The threads take blocks of rows in float32, and the blocks
// are added in float64 in a fixed order, so the result does not depend on the threads.

/// The `size` sums to which `add` adds what the rows from `first` to `end` give.
[[nodiscard]] std::vector<double> sum_blocks(
    std::size_t rows, std::size_t size,
    const std::function<void(std::size_t first, std::size_t end, float* sums)>& add);

/// Lᵀ·right, row-major, where `left` writes the `columns` entries of each row of L.
[[nodiscard]] std::vector<double> cross_products(
    std::size_t columns, const std::function<void(std::size_t row, float* out)>& left,
    const sparse::FactorMatrix& right);

}  // namespace tenfill::factor
