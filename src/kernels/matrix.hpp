#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

namespace tenfill {

/// A row-major matrix in memory that someone else owns.
template <class T>
struct MatrixView {
  T* data;
  std::size_t rows;
  std::size_t cols;
  /// The distance between rows.
  std::size_t stride = cols;

  T& operator()(std::size_t row, std::size_t col) const { return data[row * stride + col]; }
  operator MatrixView<const T>() const { return {data, rows, cols, stride}; }
};

template <class T>
using ConstMatrix = std::type_identity_t<MatrixView<const T>>;

enum class Transpose { no, yes };

// These take float or double. They share large jobs among the threads, and use one thread inside a
// parallel region.

/// c = scale · op(a) · op(b) + keep · c. With keep = 0, c is not read.
template <class T>
void multiply(ConstMatrix<T> a, Transpose turn_a, ConstMatrix<T> b, Transpose turn_b,
              MatrixView<T> c, double scale = 1, double keep = 0);

/// Replaces a symmetric matrix by its eigenvectors, one a row, with the largest value first.
/// Throws FitError where the matrix is not finite.
template <class T>
void symmetric_eigen(MatrixView<T> matrix, std::span<T> values);

/// Replaces the rows by orthonormal ones, of which the first k span the first k given. There must
/// be no more rows than columns.
void orthonormalise(MatrixView<double> rows);

/// Replaces a symmetric matrix by the lower triangular L of L·Lᵀ, with zeros above the diagonal.
/// False where it is not positive definite.
template <class T>
[[nodiscard]] bool cholesky(MatrixView<T> matrix);

/// Replaces each row b of `rows` by the x with L·Lᵀ·x = b.
template <class T>
void cholesky_solve(ConstMatrix<T> lower, MatrixView<T> rows);

/// Replaces a symmetric matrix by its inverse. False where it is not positive definite.
template <class T>
[[nodiscard]] bool invert_positive(MatrixView<T> matrix);

}  // namespace tenfill
