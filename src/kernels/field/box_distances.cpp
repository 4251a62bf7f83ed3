#include "kernels/field/box_distances.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/field/box_distances.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// For runs of at least kLanes. The last vector of a run overlaps the one before, and is masked.
template <std::size_t kLanes>
void distances_by(const float* grid, std::size_t box, std::span<const std::size_t> others,
                  std::span<const std::size_t> cells, std::size_t run, std::span<float> distances) {
  const hn::CappedTag<float, kLanes> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t whole = (run - 1) / lanes * lanes;
  const auto counted = hn::FirstN(d, whole + lanes - run);
  for (std::size_t k = 0; k < others.size(); ++k) {
    auto sum = hn::Zero(d);
    auto ends = hn::Zero(d);
    for (std::size_t first = 0; first < cells.size(); first += run) {
      const float* a = grid + box + cells[first];
      const float* b = grid + others[k] + cells[first];
      for (std::size_t c = 0; c < whole; c += lanes) {
        const auto step = hn::Sub(hn::LoadU(d, a + c), hn::LoadU(d, b + c));
        sum = hn::MulAdd(step, step, sum);
      }
      const auto step = hn::Sub(hn::LoadU(d, a + run - lanes), hn::LoadU(d, b + run - lanes));
      ends = hn::MulAdd(step, step, ends);
    }
    distances[k] = hn::GetLane(hn::SumOfLanes(d, hn::Add(sum, hn::IfThenZeroElse(counted, ends))));
  }
}

void distances_of_boxes(const float* grid, std::size_t box, std::span<const std::size_t> others,
                        std::span<const std::size_t> cells, std::size_t run,
                        std::span<float> distances) {
  const auto kernel = run >= 8 ? distances_by<8> : run >= 4 ? distances_by<4> : distances_by<1>;
  kernel(grid, box, others, cells, run, distances);
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(distances_of_boxes);

void box_distances(const float* grid, std::size_t box, std::span<const std::size_t> others,
                   std::span<const std::size_t> cells, std::size_t run,
                   std::span<float> distances) {
  HWY_DYNAMIC_DISPATCH(distances_of_boxes)(grid, box, others, cells, run, distances);
}

}  // namespace tenfill
#endif
