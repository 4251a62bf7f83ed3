#include "kernels/tree_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tree_sum.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {

void sum_of_leaves(const ObliviousTrees& trees, std::span<float> sums) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> whole;
  const std::size_t leaves = std::size_t{1} << trees.depth;
  for (std::size_t row = 0; row < sums.size(); row += kLanes<float>) {
    const std::size_t count = std::min(kLanes<float>, sums.size() - row);
    auto sum = hn::Zero(d);
    const float* values = trees.leaves;
    for (std::size_t at = 0; at < trees.columns.size(); values += leaves) {
      auto leaf = hn::Zero(whole);
      for (const std::size_t end = at + trees.depth; at < end; ++at) {
        const auto above =
            hn::Gt(load_first(d, trees.columns[at] + row, count), hn::Set(d, trees.thresholds[at]));
        leaf = hn::Add(leaf, leaf);
        leaf = hn::IfThenElse(hn::RebindMask(whole, above), hn::Add(leaf, hn::Set(whole, 1)), leaf);
      }
      sum =
          hn::Add(sum, leaves <= kLanes<float> ? hn::TableLookupLanes(load_first(d, values, leaves),
                                                                      hn::IndicesFromVec(d, leaf))
                                               : hn::GatherIndex(d, values, leaf));
    }
    store_first(sum, d, &sums[row], count);
  }
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(sum_of_leaves);

void sum_leaves(const ObliviousTrees& trees, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(sum_of_leaves)(trees, sums);
}

}  // namespace tenfill
#endif
