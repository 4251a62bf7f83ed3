#include "kernels/sparse/row_pass.hpp"

#include "kernels/sparse/row_tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/row_pass.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sparse/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

void sum_row_range(const RowPass& pass, Sums wanted, const std::function<void(const RowSums&)>& use,
                   std::size_t first, std::size_t end) {
  Tile tile(pass);
  const std::size_t stride = pass.own.stride();
  Buffer<float> sums(2 * stride);
  float* const second = sums.data() + stride;
  for (std::size_t row = first; row < end; ++row) {
    std::ranges::fill(sums, 0.0F);
    double squares = 0;
    tile.for_row(pass.cells, row, [&]() HWY_ATTR {
      squares += tile.find_errors(row);
      if (wanted == Sums::descent) tile.add_z(tile.errors.data(), sums.data());
      if (wanted == Sums::observed_and_fitted) {
        tile.add_z(tile.values.data(), sums.data());
        tile.add_z(tile.fitted.data(), second);
      }
    });
    use({row, squares, sums.data(), sums.data(), second});
  }
}

void bin_row_range(const RowPass& pass, std::size_t slot, std::size_t bins,
                   const std::function<void(std::size_t, float*, float*)>& use, std::size_t first,
                   std::size_t end) {
  Tile tile(pass);
  tile.roots.fill(1);
  std::vector<float> weights(bins, 0);
  std::vector<float> errors(bins, 0);
  const std::size_t words = pass.cells.order();
  for (std::size_t row = first; row < end; ++row) {
    tile.for_row(pass.cells, row, [&]() HWY_ATTR {
      tile.find_errors(row);
      for (std::size_t k = 0; k < tile.count; ++k) {
        const Index bin = tile.cells[k * words + slot];
        weights[bin] += tile.roots[k] * tile.roots[k];
        errors[bin] += tile.roots[k] * tile.errors[k];
      }
    });
    use(row, weights.data(), errors.data());
  }
}

void sum_partner_range(const SortedCells& cells, std::size_t slot, const FactorMatrix& partners,
                       FactorMatrix& sums, std::size_t first, std::size_t end) {
  const std::size_t words = cells.order();
  const std::size_t width = sums.stride();
  for (std::size_t row = first; row < end; ++row) {
    float* sum = sums.row(row);
    std::fill_n(sum, width, 0.0F);
    const Index* index = cells.cells(row) + slot;
    for (std::size_t left = cells.count(row); left > 0; --left, index += words) {
      const float* partner = partners.row(*index);
      const float* later = partners.row(index[SortedCells::kLookAhead * words]);
      for (std::size_t r = 0; r < width; r += kLanes) {
        __builtin_prefetch(later + r);
        hn::Store(hn::Add(hn::Load(kTag, sum + r), hn::Load(kTag, partner + r)), kTag, sum + r);
      }
    }
  }
}

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::sparse {

HWY_EXPORT(sum_row_range);
HWY_EXPORT(bin_row_range);
HWY_EXPORT(sum_partner_range);

constexpr std::size_t kSumRowCost = 12;

void sum_rows(const RowPass& pass, Sums wanted, const std::function<void(const RowSums&)>& use) {
  for_own_rows(pass.cells, kSumRowCost, [&](std::size_t first, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(sum_row_range)(pass, wanted, use, first, end);
  });
}

void bin_errors(const RowPass& pass, std::size_t slot, std::size_t bins,
                const std::function<void(std::size_t row, float* weights, float* errors)>& use) {
  for_own_rows(pass.cells, kSumRowCost, [&](std::size_t first, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(bin_row_range)(pass, slot, bins, use, first, end);
  });
}

void sum_partners(const SortedCells& cells, std::size_t slot, const FactorMatrix& partners,
                  FactorMatrix& sums) {
  for_own_rows(cells, kSumRowCost, [&](std::size_t first, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(sum_partner_range)(cells, slot, partners, sums, first, end);
  });
}

}  // namespace tenfill::sparse
#endif
