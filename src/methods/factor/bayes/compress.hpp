#pragma once

#include "kernels/matrix.hpp"

namespace tenfill::factor {

/// Replaces the first columns of `a` and `b` by those of the best approximation of a·bᵀ that has at
/// most `rank` columns, and gives their number, which is at least 1.
[[nodiscard]] std::size_t compress_product(MatrixView<float> a, MatrixView<float> b,
                                           std::size_t rank);

}  // namespace tenfill::factor
