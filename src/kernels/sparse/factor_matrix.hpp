#pragma once

#include <span>

#include "core/memory.hpp"
#include "kernels/matrix.hpp"

namespace tenfill::sparse {

/// The floats in a cache line, and in the widest vector.
inline constexpr std::size_t kLine = 16;

[[nodiscard]] constexpr std::size_t padded(std::size_t columns) {
  return (columns + kLine - 1) / kLine * kLine;
}

/// A row-major matrix whose rows are padded with zeros to whole cache lines. A vector may be loaded
/// from any entry.
class FactorMatrix {
 public:
  FactorMatrix() = default;
  FactorMatrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), numbers_(zeroed<float>(rows * padded(columns) + kLine)) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t stride() const { return padded(columns_); }

  [[nodiscard]] float* row(std::size_t i) { return numbers_.data() + i * stride(); }
  [[nodiscard]] const float* row(std::size_t i) const { return numbers_.data() + i * stride(); }

  /// All rows, with their padding.
  [[nodiscard]] std::span<float> all() { return {row(0), rows_ * stride()}; }

  [[nodiscard]] MatrixView<float> view() { return {row(0), rows_, columns_, stride()}; }
  [[nodiscard]] MatrixView<const float> view() const { return {row(0), rows_, columns_, stride()}; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Buffer<float> numbers_;
};

}  // namespace tenfill::sparse
