#include "kernels/field/vectors.hpp"

#include <algorithm>
#include <numeric>

namespace tenfill {

double dot(std::span<const float> a, std::span<const float> b) {
  // Blocks are summed in float32, and the blocks in order, whatever the threads.
  constexpr std::size_t kBlock = 2048;
  constexpr std::size_t kLanes = 32;
  const auto sum_of = [&](std::size_t block) {
    const std::size_t end = std::min(a.size(), (block + 1) * kBlock);
    float lanes[kLanes] = {};
    std::size_t k = block * kBlock;
    widely([&] {
      float own[kLanes] = {};
      for (; k + kLanes <= end; k += kLanes) {
#pragma omp simd
        for (std::size_t lane = 0; lane < kLanes; ++lane) own[lane] += a[k + lane] * b[k + lane];
      }
      std::copy_n(own, kLanes, lanes);
    });
    for (; k < end; ++k) lanes[0] += a[k] * b[k];
    return std::reduce(lanes, lanes + kLanes, 0.0);
  };
  if (a.size() <= kBlock) return sum_of(0);
  std::vector<double> sums(divide_up(a.size(), kBlock));
  share_loop(sums.size(), sums.size() >= 16,
             [&](std::size_t block) { sums[block] = sum_of(block); });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void scale_cells(std::span<float> values, std::span<const float> factors) {
  for_each_cell(values.size(), [=](std::size_t k) { values[k] *= factors[k]; });
}

void add_scaled(std::span<float> values, double scale, std::span<const float> more) {
  const auto factor = static_cast<float>(scale);
  for_each_cell(values.size(), [=](std::size_t k) { values[k] += factor * more[k]; });
}

Field outer_product(const std::vector<std::vector<double>>& factors) {
  Field product(1, 1.0F);
  for (auto axis = factors.rbegin(); axis != factors.rend(); ++axis) {
    Field wider(product.size() * axis->size());
    for (std::size_t i = 0; i < axis->size(); ++i) {
      const auto factor = static_cast<float>((*axis)[i]);
      float* row = wider.data() + i * product.size();
      for (std::size_t k = 0; k < product.size(); ++k) row[k] = factor * product[k];
    }
    product = std::move(wider);
  }
  return product;
}

}  // namespace tenfill
