#include "kernels/cosine_product.hpp"

#include "kernels/product.hpp"
#include "kernels/scratch.hpp"
#include "kernels/wide.hpp"

namespace tenfill {

CosineProduct::CosineProduct(const Matrix<float>& basis) : size_(basis.rows()) {
  for (const std::size_t odd : {0, 1}) {
    const std::size_t half = (size_ + 1 - odd) / 2;
    backward_[odd] = Matrix<float>(half, half);
    for (std::size_t k = 0; k < half; ++k)
      std::copy_n(&basis(2 * k + odd, 0), half, &backward_[odd](k, 0));
    forward_[odd] = backward_[odd].transposed();
  }
}

template <class Split, class Join>
void CosineProduct::apply(const Matrix<float> (&halves)[2], const float* in, float* out,
                          std::size_t rows, const Split& split, const Join& join) const {
  const std::size_t evens = halves[0].rows();
  const std::size_t piece = round_up(even_piece(rows, 96), 6);
  share_loop(divide_up(rows, piece), rows * size_ > 20000, [&](std::size_t task) {
    thread_local Buffer<float> buffer;
    const std::size_t first = task * piece;
    const std::size_t count = std::min(piece, rows - first);
    float* const given = room_in(buffer, 2 * count * size_);
    float* const made = given + count * size_;
    widely([&] {
      for (std::size_t at = 0; at < count * size_; at += size_)
        split(in + first * size_ + at, given + at, given + at + evens);
    });
    for (const std::size_t odd : {0, 1}) {
      const std::size_t half = halves[odd].rows();
      compute(Product<float>{{{given + odd * evens, count, half, size_}},
                             halves[odd].view(),
                             {made + odd * evens, count, half, size_}});
    }
    widely([&] {
      for (std::size_t at = 0; at < count * size_; at += size_)
        join(made + at, made + at + evens, out + first * size_ + at);
    });
  });
}

// With an odd size, the last even number has no partner: it is the middle cell, or the last vector.

void CosineProduct::forward(const float* cells, float* coefficients, std::size_t rows) const {
  const std::size_t size = size_;
  apply(
      forward_, cells, coefficients, rows,
      [size](const float* __restrict row, float* __restrict sums, float* __restrict differences) {
        for (std::size_t i = 0; i < size / 2; ++i) {
          sums[i] = row[i] + row[size - 1 - i];
          differences[i] = row[i] - row[size - 1 - i];
        }
        if (size % 2 == 1) sums[size / 2] = row[size / 2];
      },
      [size](const float* __restrict even, const float* __restrict odd, float* __restrict row) {
        for (std::size_t k = 0; k < size / 2; ++k) {
          row[2 * k] = even[k];
          row[2 * k + 1] = odd[k];
        }
        if (size % 2 == 1) row[size - 1] = even[size / 2];
      });
}

void CosineProduct::backward(const float* coefficients, float* cells, std::size_t rows) const {
  const std::size_t size = size_;
  apply(
      backward_, coefficients, cells, rows,
      [size](const float* __restrict row, float* __restrict even, float* __restrict odd) {
        for (std::size_t k = 0; k < size / 2; ++k) {
          even[k] = row[2 * k];
          odd[k] = row[2 * k + 1];
        }
        if (size % 2 == 1) even[size / 2] = row[size - 1];
      },
      [size](const float* __restrict even, const float* __restrict odd, float* __restrict row) {
        for (std::size_t i = 0; i < size / 2; ++i) row[i] = even[i] + odd[i];
        for (std::size_t i = 0; i < size / 2; ++i) row[size - 1 - i] = even[i] - odd[i];
        if (size % 2 == 1) row[size / 2] = even[size / 2];
      });
}

}  // namespace tenfill
