#include "kernels/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/blas.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

template <class T>
void multiply(ConstMatrix<T> a, Transpose turn_a, ConstMatrix<T> b, Transpose turn_b,
              MatrixView<T> c, double scale, double keep) {
  blas::gemm<T>(a, turn_a, b, turn_b, c, static_cast<T>(scale), static_cast<T>(keep));
}

template <class T>
void symmetric_eigen(MatrixView<T> matrix, std::span<T> values) {
  const std::size_t n = matrix.rows;
  bool finite = true;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) finite &= std::isfinite(matrix(i, j));
  }
  if (!finite || !blas::syevd(matrix, values.data())) {
    throw FitError("the fit diverged: an eigenproblem had no finite answer");
  }
  std::reverse(values.data(), values.data() + n);
  for (std::size_t i = 0; i < n / 2; ++i) {
    std::swap_ranges(&matrix(i, 0), &matrix(i, 0) + n, &matrix(n - 1 - i, 0));
  }
}

template <class T>
bool cholesky(MatrixView<T> matrix) {
  if (!blas::potrf(matrix)) return false;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    std::fill_n(&matrix(i, i) + 1, matrix.rows - i - 1, T{0});
  }
  return true;
}

template <class T>
void cholesky_solve(ConstMatrix<T> lower, MatrixView<T> rows) {
  blas::potrs(lower, rows);
}

template <class T>
bool invert_positive(MatrixView<T> matrix) {
  if (!blas::potrf(matrix) || !blas::potri(matrix)) return false;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) matrix(j, i) = matrix(i, j);
  }
  return true;
}

#define TENFILL_INSTANTIATE(T)                                                                \
  template void multiply(ConstMatrix<T>, Transpose, ConstMatrix<T>, Transpose, MatrixView<T>, \
                         double, double);                                                     \
  template void symmetric_eigen(MatrixView<T>, std::span<T>);                                 \
  template bool cholesky(MatrixView<T>);                                                      \
  template void cholesky_solve(ConstMatrix<T>, MatrixView<T>);                                \
  template bool invert_positive(MatrixView<T>);
TENFILL_INSTANTIATE(float)
TENFILL_INSTANTIATE(double)

}  // namespace tenfill
