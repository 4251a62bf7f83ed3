#pragma once

#include <vector>

#include "core/memory.hpp"
#include "kernels/matrix.hpp"

namespace tenfill {

/// A row-major matrix that owns its numbers, which start at 0.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols)
      : rows_(rows), cols_(cols), numbers_(zeroed<T>(rows * cols)) {}

  [[nodiscard]] static Matrix identity(std::size_t size) {
    Matrix result(size, size);
    result.add_to_diagonal(1);
    return result;
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  T& operator()(std::size_t row, std::size_t col) { return numbers_[row * cols_ + col]; }
  const T& operator()(std::size_t row, std::size_t col) const {
    return numbers_[row * cols_ + col];
  }
  [[nodiscard]] std::span<T> all() { return numbers_; }
  [[nodiscard]] std::span<const T> all() const { return numbers_; }
  [[nodiscard]] MatrixView<T> view() { return {numbers_.data(), rows_, cols_}; }
  [[nodiscard]] MatrixView<const T> view() const { return {numbers_.data(), rows_, cols_}; }

  [[nodiscard]] double mean_diagonal() const {
    double sum = 0;
    for (std::size_t i = 0; i < rows_; ++i) sum += (*this)(i, i);
    return sum / static_cast<double>(rows_);
  }
  void add_to_diagonal(double amount) {
    for (std::size_t i = 0; i < rows_; ++i) (*this)(i, i) += static_cast<T>(amount);
  }
  /// this = keep · this + scale · other.
  void mix(double keep, double scale, const Matrix& other) {
    for (std::size_t k = 0; k < numbers_.size(); ++k) {
      numbers_[k] = static_cast<T>(keep * numbers_[k] + scale * other.numbers_[k]);
    }
  }
  void scale(double factor) { mix(factor, 0, *this); }

  [[nodiscard]] Matrix pick(std::span<const std::size_t> rows,
                            std::span<const std::size_t> cols) const {
    Matrix part(rows.size(), cols.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < cols.size(); ++j) part(i, j) = (*this)(rows[i], cols[j]);
    }
    return part;
  }
  [[nodiscard]] Matrix transposed() const {
    Matrix result(cols_, rows_);
    for (std::size_t i = 0; i < rows_; ++i) {
      for (std::size_t j = 0; j < cols_; ++j) result(j, i) = (*this)(i, j);
    }
    return result;
  }
  template <class Other>
  [[nodiscard]] Matrix<Other> to() const {
    Matrix<Other> result(rows_, cols_);
    for (std::size_t k = 0; k < numbers_.size(); ++k) {
      result.all()[k] = static_cast<Other>(numbers_[k]);
    }
    return result;
  }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  Buffer<T> numbers_;
};

/// op(a) · op(b).
template <class T>
[[nodiscard]] Matrix<T> product(const Matrix<T>& a, Transpose turn_a, const Matrix<T>& b,
                                Transpose turn_b) {
  Matrix<T> result(turn_a == Transpose::yes ? a.cols() : a.rows(),
                   turn_b == Transpose::yes ? b.rows() : b.cols());
  multiply<T>(a.view(), turn_a, b.view(), turn_b, result.view());
  return result;
}

}  // namespace tenfill
