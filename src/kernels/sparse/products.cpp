#include "kernels/sparse/products.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/products.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sparse/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

void add_cell_products(std::span<const IndexedFactor> factors, std::span<double> sums) {
  const std::size_t rank = factors.front().matrix.cols;
  std::array<const float*, kMaxOrder> rows{};
  const auto product = [&](std::size_t r) HWY_ATTR {
    Floats all = hn::LoadU(kTag, rows[0] + r);
    for (std::size_t n = 1; n < factors.size(); ++n) {
      all = hn::Mul(all, hn::LoadU(kTag, rows[n] + r));
    }
    return all;
  };
  for (std::size_t k = 0; k < sums.size(); ++k) {
    for (std::size_t n = 0; n < factors.size(); ++n) {
      const auto& [matrix, indices] = factors[n];
      rows[n] = &matrix(std::min<std::size_t>(indices[k], matrix.rows - 1), 0);
    }
    Floats sum = hn::Zero(kTag);
    std::size_t r = 0;
    for (; r + kLanes < rank; r += kLanes) sum = hn::Add(sum, product(r));
    sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(kTag, rank - r), product(r)));
    sums[k] += hn::GetLane(hn::SumOfLanes(kTag, sum));
  }
}

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::sparse {

HWY_EXPORT(add_cell_products);

void add_products(std::span<const IndexedFactor> factors, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(add_cell_products)(factors, sums);
}

}  // namespace tenfill::sparse
#endif
