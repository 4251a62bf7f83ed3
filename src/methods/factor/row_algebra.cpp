#include "methods/factor/row_algebra.hpp"

#include <algorithm>

#include "kernels/sparse/row_tasks.hpp"

namespace tenfill::factor {

std::vector<double> sum_blocks(
    std::size_t rows, std::size_t size,
    const std::function<void(std::size_t first, std::size_t end, float* sums)>& add) {
  const std::size_t blocks = rows / sparse::kRowBlock + 1;
  const std::size_t stride = sparse::padded(size);
  Buffer<float> parts(blocks * stride, 0.0F);
  sparse::for_blocks(rows, sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
    add(first, end, parts.data() + first / sparse::kRowBlock * stride);
  });
  std::vector<double> sums(size, 0);
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t k = 0; k < size; ++k) sums[k] += parts[block * stride + k];
  }
  return sums;
}

std::vector<double> cross_products(std::size_t columns,
                                   const std::function<void(std::size_t row, float* out)>& left,
                                   const sparse::FactorMatrix& right) {
  constexpr std::size_t kCachedRows = 256;
  const auto add = [&](std::size_t first, std::size_t end, float* sums) {
    Buffer<float> rows(kCachedRows * columns);
    for (; first < end; first += kCachedRows) {
      const std::size_t count = std::min(kCachedRows, end - first);
      for (std::size_t i = 0; i < count; ++i) left(first + i, &rows[i * columns]);
      multiply<float>({rows.data(), count, columns}, Transpose::yes,
                      {right.row(first), count, right.columns(), right.stride()}, Transpose::no,
                      {sums, columns, right.columns()}, 1, 1);
    }
  };
  return sum_blocks(right.rows(), columns * right.columns(), add);
}

}  // namespace tenfill::factor
