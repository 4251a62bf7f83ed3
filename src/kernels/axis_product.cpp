#include "kernels/axis_product.hpp"

#include <algorithm>

#include "core/memory.hpp"

namespace tenfill {

template <class T>
void axis_product(const Shape& shape, std::size_t axis, ConstMatrix<T> matrix, const T* in, T* out,
                  double keep) {
  const std::size_t n = shape[axis];
  const std::size_t inner = strides(shape)[axis];
  const std::size_t outer = cell_count(shape) / (n * inner);
  if (inner == 1) {
    return multiply<T>({in, outer, n}, Transpose::no, matrix, Transpose::yes,
                       {out, outer, matrix.rows}, 1, keep);
  }
  for (std::size_t o = 0; o < outer; ++o) {
    multiply<T>(matrix, Transpose::no, {in + o * n * inner, n, inner}, Transpose::no,
                {out + o * matrix.rows * inner, matrix.rows, inner}, 1, keep);
  }
}

template <class T>
void axis_gram(const Shape& shape, std::size_t axis, const T* grid, MatrixView<double> gram) {
  const std::size_t n = shape[axis];
  const std::size_t inner = strides(shape)[axis];
  const std::size_t outer = cell_count(shape) / (n * inner);
  Buffer<double> rows(n * inner * outer);
  for (std::size_t o = 0; o < outer; ++o) {
    for (std::size_t i = 0; i < n; ++i) {
      std::copy_n(grid + (o * n + i) * inner, inner, &rows[(i * outer + o) * inner]);
    }
  }
  const MatrixView<double> unfolded{rows.data(), n, inner * outer};
  multiply<double>(unfolded, Transpose::no, unfolded, Transpose::yes, gram);
}

#define TENFILL_INSTANTIATE(T)                                                                 \
  template void axis_product(const Shape&, std::size_t, ConstMatrix<T>, const T*, T*, double); \
  template void axis_gram(const Shape&, std::size_t, const T*, MatrixView<double>);
TENFILL_INSTANTIATE(float)
TENFILL_INSTANTIATE(double)

}  // namespace tenfill
