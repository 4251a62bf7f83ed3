#pragma once

#include <string>

#include "kernels/matrix.hpp"

/// Every call into BLAS and LAPACK. Each runs on the calling thread alone.
namespace tenfill::blas {

/// The library, and the kernel that it chose for this processor.
[[nodiscard]] std::string description();

/// What our own product is measured against, and its stand-in without vector instructions.
template <class T>
void gemm(ConstMatrix<T> a, Transpose turn_a, ConstMatrix<T> b, Transpose turn_b, MatrixView<T> c,
          T scale, T keep);

/// Eigenvectors, one a row, with the smallest value first. False where LAPACK fails.
template <class T>
[[nodiscard]] bool syevd(MatrixView<T> matrix, T* values);

/// Householder's QR of the rows, leaving Q.
void orthonormalise(MatrixView<double> rows);

}  // namespace tenfill::blas
