#pragma once

#include <string>

#include "kernels/matrix.hpp"

/// Every call into BLAS and LAPACK. Each runs on the calling thread alone.
namespace tenfill::blas {

/// The library, and the kernel that it chose for this processor.
[[nodiscard]] std::string description();

template <class T>
void gemm(ConstMatrix<T> a, Transpose turn_a, ConstMatrix<T> b, Transpose turn_b, MatrixView<T> c,
          T scale, T keep);

/// Eigenvectors, one a row, with the smallest value first. False where LAPACK fails.
template <class T>
[[nodiscard]] bool syevd(MatrixView<T> matrix, T* values);

/// These read and write the lower triangle only.
template <class T>
[[nodiscard]] bool potrf(MatrixView<T> matrix);
template <class T>
[[nodiscard]] bool potri(MatrixView<T> lower);
template <class T>
void potrs(ConstMatrix<T> lower, MatrixView<T> rows);

}  // namespace tenfill::blas
