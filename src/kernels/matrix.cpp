#include "kernels/matrix.hpp"

#include <hwy/targets.h>

#include "kernels/blas.hpp"
#include "kernels/product.hpp"
#include "kernels/scratch.hpp"

namespace tenfill {

template <class T>
void multiply(ConstMatrix<T> a, Transpose turn_a, ConstMatrix<T> b, Transpose turn_b,
              MatrixView<T> c, double scale, double keep) {
  if (c.rows == 0 || c.cols == 0) return;
  const Product<T> whole{{a, turn_a}, {b, turn_b}, c, static_cast<T>(scale), static_cast<T>(keep)};
  static const bool no_vectors = hwy::SupportedAndGeneratedTargets().front() >= HWY_EMU128;
  if (no_vectors) return blas::gemm<T>(a, turn_a, b, turn_b, c, whole.scale, whole.keep);

  // A cell of c is summed in the same order wherever the cuts fall.
  const bool by_rows = c.rows >= c.cols;
  const std::size_t threads = threads_for(1.0 * c.rows * c.cols * whole.a.cols);
  share_range(by_rows ? c.rows : c.cols, threads,
              [&](std::size_t, std::size_t first, std::size_t count) {
                Product<T> part = whole;
                if (by_rows) {
                  part.a = whole.a.row_range(first, count);
                  part.c = {&c(first, 0), count, c.cols, c.stride};
                } else {
                  part.b = whole.b.col_range(first, count);
                  part.c = {&c(0, first), c.rows, count, c.stride};
                }
                compute(part);
              });
}

void orthonormalise(MatrixView<double> rows) { blas::orthonormalise(rows); }

template void multiply(ConstMatrix<float>, Transpose, ConstMatrix<float>, Transpose,
                       MatrixView<float>, double, double);
template void multiply(ConstMatrix<double>, Transpose, ConstMatrix<double>, Transpose,
                       MatrixView<double>, double, double);

}  // namespace tenfill
