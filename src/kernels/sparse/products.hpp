#pragma once

#include <span>

#include "kernels/matrix.hpp"
#include "tenfill/cells.hpp"

namespace tenfill::sparse {

/// Some columns of a FactorMatrix, and the row that each cell takes. An index past the last row
/// takes the last row.
struct IndexedFactor {
  MatrixView<const float> matrix;
  const Index* indices;
};

/// sums[k] += Σᵣ Πₙ factors[n](index of cell k, r).
void add_products(std::span<const IndexedFactor> factors, std::span<double> sums);

}  // namespace tenfill::sparse
