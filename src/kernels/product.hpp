#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/matrix.hpp"

namespace tenfill {

/// A matrix or its transpose.
template <class T>
struct Strided {
  const T* data;
  std::size_t rows;
  std::size_t cols;
  std::size_t row_step;
  std::size_t col_step;

  Strided(ConstMatrix<T> matrix, Transpose turn = Transpose::no)
      : Strided(matrix.data, matrix.rows, matrix.cols, matrix.stride, 1) {
    if (turn == Transpose::yes) *this = turned();
  }
  Strided(const T* first, std::size_t row_count, std::size_t col_count, std::size_t down,
          std::size_t across)
      : data(first), rows(row_count), cols(col_count), row_step(down), col_step(across) {}

  [[nodiscard]] Strided turned() const { return {data, cols, rows, col_step, row_step}; }
  [[nodiscard]] Strided row_range(std::size_t first, std::size_t count) const {
    return {data + first * row_step, count, cols, row_step, col_step};
  }
  [[nodiscard]] Strided col_range(std::size_t first, std::size_t count) const {
    return {data + first * col_step, rows, count, row_step, col_step};
  }
};

/// c = scale · a · b + keep · c. With keep = 0, c is not read.
template <class T>
struct Product {
  Strided<T> a;
  Strided<T> b;
  MatrixView<T> c;
  T scale = 1;
  T keep = 0;
  /// Only c(i, j) with j ≤ i + diagonal are needed; the others may be left as they are.
  std::size_t diagonal = SIZE_MAX / 2;
};

/// Runs on the calling thread. Fastest where the rows of b are contiguous.
void compute(const Product<float>& product);
void compute(const Product<double>& product);

/// Writes the transpose of a square of 4 × 4.
[[gnu::always_inline]] inline void turn_square(const float* from, std::size_t from_stride,
                                               float* to, std::size_t to_stride) {
  using Four = float __attribute__((vector_size(4 * sizeof(float))));
  Four rows[4];
  for (std::size_t k = 0; k < 4; ++k) std::memcpy(&rows[k], from + k * from_stride, sizeof(Four));
  const Four pairs[4] = {__builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
                         __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5),
                         __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7),
                         __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7)};
  for (std::size_t k = 0; k < 4; k += 2) {
    rows[k] = __builtin_shufflevector(pairs[k], pairs[k + 1], 0, 1, 4, 5);
    rows[k + 1] = __builtin_shufflevector(pairs[k], pairs[k + 1], 2, 3, 6, 7);
  }
  for (std::size_t k = 0; k < 4; ++k) std::memcpy(to + k * to_stride, &rows[k], sizeof(Four));
}

/// Copies a matrix of any layout into a row-major one, perhaps of another type.
template <class From, class To>
void copy_matrix(const Strided<From>& from, To* to, std::size_t stride) {
  if (from.col_step == 1) {
    for (std::size_t i = 0; i < from.rows; ++i) {
      const From* row = from.data + i * from.row_step;
      for (std::size_t j = 0; j < from.cols; ++j) to[i * stride + j] = static_cast<To>(row[j]);
    }
    return;
  }
  // A band of columns at a time, so that the lines being read stay in the first cache.
  constexpr std::size_t kBand = 8;
  std::size_t first = 0;
  for (; first + kBand <= from.cols; first += kBand) {
    std::size_t i = 0;
    if constexpr (std::is_same_v<From, float> && std::is_same_v<To, float>) {
      for (; from.row_step == 1 && i + 4 <= from.rows; i += 4) {
        for (const std::size_t j : {first, first + 4})
          turn_square(from.data + j * from.col_step + i, from.col_step, to + i * stride + j,
                      stride);
      }
    }
    for (; i < from.rows; ++i) {
      const From* row = from.data + i * from.row_step + first * from.col_step;
      for (std::size_t j = 0; j < kBand; ++j) {
        to[i * stride + first + j] = static_cast<To>(row[j * from.col_step]);
      }
    }
  }
  for (; first < from.cols; ++first) {
    const From* column = from.data + first * from.col_step;
    for (std::size_t i = 0; i < from.rows; ++i) {
      to[i * stride + first] = static_cast<To>(column[i * from.row_step]);
    }
  }
}

}  // namespace tenfill
