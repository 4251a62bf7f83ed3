#pragma once

#include "kernels/owned_matrix.hpp"

namespace tenfill {

/// Products with a square basis whose even vectors are symmetric about their middle and whose odd
/// ones are antisymmetric, as cosines are. Sums and differences of mirrored cells halve the work.
class CosineProduct {
 public:
  CosineProduct() = default;
  /// One vector a row; at least two.
  explicit CosineProduct(const Matrix<float>& basis);

  /// Each of `rows` rows of cells to its coefficients, and back.
  void forward(const float* cells, float* coefficients, std::size_t rows) const;
  void backward(const float* coefficients, float* cells, std::size_t rows) const;

 private:
  /// For each row, split(row, even part, odd part), the products, and join(even, odd, row).
  template <class Split, class Join>
  void apply(const Matrix<float> (&halves)[2], const float* in, float* out, std::size_t rows,
             const Split& split, const Join& join) const;

  std::size_t size_ = 0;
  /// The first halves of the even and of the odd vectors, one a row; and their transposes.
  Matrix<float> backward_[2];
  Matrix<float> forward_[2];
};

}  // namespace tenfill
