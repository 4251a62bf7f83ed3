#include "kernels/sparse/sigmoid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/sigmoid.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>

#include "kernels/sparse/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::sparse::HWY_NAMESPACE {

void sigmoid_rows(FactorMatrix& matrix, std::size_t first, std::size_t end) {
  const Floats one = hn::Set(kTag, 1.0F);
  const Floats widest = hn::Set(kTag, 60.0F);
  for (std::size_t i = first; i < end; ++i) {
    float* row = matrix.row(i);
    for (std::size_t r = 0; r < matrix.columns(); r += kLanes) {
      const Floats x = hn::Max(hn::Min(hn::Load(kTag, row + r), widest), hn::Neg(widest));
      const Floats bent = hn::Div(one, hn::Add(one, hn::Exp(kTag, hn::Neg(x))));
      hn::Store(hn::IfThenElseZero(hn::FirstN(kTag, matrix.columns() - r), bent), kTag, row + r);
    }
  }
}

}  // namespace tenfill::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::sparse {

HWY_EXPORT(sigmoid_rows);

void apply_sigmoid(FactorMatrix& matrix, std::size_t first, std::size_t end) {
  HWY_DYNAMIC_DISPATCH(sigmoid_rows)(matrix, first, end);
}

}  // namespace tenfill::sparse
#endif
