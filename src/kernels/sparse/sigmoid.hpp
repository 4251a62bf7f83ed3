#pragma once

#include "kernels/sparse/factor_matrix.hpp"

namespace tenfill::sparse {

/// Replaces each entry x of the rows from `first` to `end` by 1/(1 + e⁻ˣ). The padding stays 0.
void apply_sigmoid(FactorMatrix& matrix, std::size_t first, std::size_t end);

}  // namespace tenfill::sparse
