#pragma once

#include "kernels/matrix.hpp"
#include "tenfill/cells.hpp"

namespace tenfill {

/// Multiplies every fibre of `in` along `axis` by `matrix`: out = in ×ₙ matrix + keep · out.
/// `shape` is that of `in`; along the axis `out` has matrix.rows cells. They must not overlap.
template <class T>
void axis_product(const Shape& shape, std::size_t axis, ConstMatrix<T> matrix, const T* in, T* out,
                  double keep = 0);

/// How the products of a Gram matrix are added up.
enum class Summing {
  /// In float64.
  exact,
  /// A few hundred at a time in float32, and those sums in float64. Twice as fast, but blind to
  /// singular values under about 3e-4 of the largest.
  quick
};

/// gram = X₍ₙ₎·X₍ₙ₎ᵀ, both triangles, straight from the grid's layout.
template <class T>
void axis_gram(const Shape& shape, std::size_t axis, const T* grid, MatrixView<double> gram,
               Summing summing = Summing::exact);

/// out = A₍ₙ₎·B₍ₙ₎ᵀ, for grids that have `shape` but for out.rows and out.cols cells along the
/// axis.
template <class T>
void axis_cross(const Shape& shape, std::size_t axis, const T* a, const T* b, MatrixView<T> out);

}  // namespace tenfill
