#include "kernels/field/box_distances.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/field/box_distances.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void distances_of_boxes(const float* grid, std::span<const float> pattern,
                        std::span<const std::size_t> cells, std::span<const std::size_t> rows,
                        std::size_t width, float* distances) {
  // Four rows at a time hide the latency of the sums. The last rows may be done twice.
  constexpr std::size_t kRows = 4;
  const hn::CappedTag<float, kBoxesAtOnce> d;
  for (std::size_t first = 0; first < rows.size(); first += kRows) {
    const auto row = [&](std::size_t i) { return std::min(first + i, rows.size() - 1); };
    for (std::size_t k = 0; k < width; k += hn::Lanes(d)) {
      const float* boxes[kRows];
      hn::Vec<decltype(d)> sums[kRows];
      for (std::size_t i = 0; i < kRows; ++i) {
        boxes[i] = grid + rows[row(i)] + k;
        sums[i] = hn::Zero(d);
      }
      for (std::size_t c = 0; c < cells.size(); ++c) {
        const auto value = hn::Set(d, pattern[c]);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < kRows; ++i) {
          const auto step = hn::Sub(value, hn::LoadU(d, boxes[i] + cells[c]));
          sums[i] = hn::MulAdd(step, step, sums[i]);
        }
      }
      for (std::size_t i = 0; i < kRows; ++i)
        hn::StoreU(sums[i], d, distances + row(i) * width + k);
    }
  }
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(distances_of_boxes);

void box_distances(const float* grid, std::span<const float> pattern,
                   std::span<const std::size_t> cells, std::span<const std::size_t> rows,
                   std::size_t width, float* distances) {
  HWY_DYNAMIC_DISPATCH(distances_of_boxes)(grid, pattern, cells, rows, width, distances);
}

}  // namespace tenfill
#endif
