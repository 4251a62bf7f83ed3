#pragma once

#include "kernels/matrix.hpp"
#include "tenfill/cells.hpp"

namespace tenfill {

/// Multiplies every fibre of `in` along `axis` by `matrix`: out = in ×ₙ matrix + keep · out.
/// `shape` is that of `in`; along the axis `out` has matrix.rows cells. They must not overlap.
template <class T>
void axis_product(const Shape& shape, std::size_t axis, ConstMatrix<T> matrix, const T* in, T* out,
                  double keep = 0);

/// gram = X₍ₙ₎·X₍ₙ₎ᵀ, both triangles, straight from the grid's layout and summed in float64.
template <class T>
void axis_gram(const Shape& shape, std::size_t axis, const T* grid, MatrixView<double> gram);

}  // namespace tenfill
