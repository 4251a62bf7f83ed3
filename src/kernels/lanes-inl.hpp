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
#include <cstdint>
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
#if HWY_TARGET == HWY_AVX2 && !HWY_IS_ASAN
  // A lane that is masked off may fault, but not within the page of one that is read.
  constexpr std::size_t kPage = 4096;
  if (count > 0 && reinterpret_cast<std::uintptr_t>(from) % kPage <= kPage - sizeof(hn::Vec<D>))
    return hn::MaskedLoad(hn::FirstN(d, count), d, from);
#endif
  HWY_ALIGN hn::TFromD<D> lanes[hn::MaxLanes(D())] = {};
  std::copy_n(from, count, lanes);
  return hn::Load(d, lanes);
#else
  return hn::MaskedLoad(hn::FirstN(d, count), d, from);
#endif
}

#if HWY_TARGET != HWY_SCALAR
/// Stores fewer lanes than the vector has, by halves.
template <class D>
HWY_INLINE void store_halves(hn::Vec<D> vector, D /*d*/, hn::TFromD<D>* to, std::size_t count) {
  if constexpr (hn::MaxLanes(D()) > 1) {
    const hn::Half<D> half;
    const bool whole = count >= hn::Lanes(half);
    if (whole) hn::StoreU(hn::LowerHalf(half, vector), half, to);
    const std::size_t done = whole ? hn::Lanes(half) : 0;
    store_halves(whole ? hn::UpperHalf(half, vector) : hn::LowerHalf(half, vector), half, to + done,
                 count - done);
  }
}
#endif

template <class D>
HWY_INLINE void store_first(hn::Vec<D> vector, D d, hn::TFromD<D>* to, std::size_t count) {
#if HWY_TARGET == HWY_SCALAR
  if (count > 0) hn::StoreU(vector, d, to);
#elif HWY_MEM_OPS_MIGHT_FAULT
  count == hn::Lanes(d) ? hn::StoreU(vector, d, to) : store_halves(vector, d, to, count);
#else
  hn::BlendedStore(vector, hn::FirstN(d, count), d, to);
#endif
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
