// Partial vectors. Highway includes this once for each instruction set, hence the odd guard.
#if defined(TENFILL_KERNELS_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENFILL_KERNELS_LANES_INL
#undef TENFILL_KERNELS_LANES_INL
#else
#define TENFILL_KERNELS_LANES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr bool kHas32Registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;

template <class T>
inline constexpr std::size_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());

/// Calls step(0) … step(kCount − 1) with constants, so that arrays indexed by them are registers.
template <std::size_t kCount, class Step>
HWY_INLINE void unrolled(const Step& step) {
  if constexpr (kCount > 1) unrolled<kCount - 1>(step);
  step(std::integral_constant<std::size_t, kCount - 1>());
}

/// Whether `load_first` is as fast as a whole load.
inline constexpr bool kMasksAreFree = !HWY_MEM_OPS_MIGHT_FAULT;

/// The first `count` lanes, and zeros. Touches no other memory.
template <class D>
HWY_INLINE hn::Vec<D> load_first(D d, const hn::TFromD<D>* from, std::size_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  if (count == hn::Lanes(d)) return hn::LoadU(d, from);
  HWY_ALIGN hn::TFromD<D> lanes[hn::MaxLanes(D())] = {};
  std::copy_n(from, count, lanes);
  return hn::Load(d, lanes);
#else
  return hn::MaskedLoad(hn::FirstN(d, count), d, from);
#endif
}

template <class D>
HWY_INLINE void store_first(hn::Vec<D> vector, D d, hn::TFromD<D>* to, std::size_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  if (count == hn::Lanes(d)) return hn::StoreU(vector, d, to);
  HWY_ALIGN hn::TFromD<D> lanes[hn::MaxLanes(D())];
  hn::Store(vector, d, lanes);
  std::copy_n(lanes, count, to);
#else
  hn::BlendedStore(vector, hn::FirstN(d, count), d, to);
#endif
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
