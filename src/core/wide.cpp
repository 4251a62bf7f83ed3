#include "core/wide.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/wide.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {

int bits_of_target() { return HWY_TARGET == HWY_AVX3 ? 512 : HWY_TARGET == HWY_AVX2 ? 256 : 128; }

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(bits_of_target);

int vector_bits() { return HWY_DYNAMIC_DISPATCH(bits_of_target)(); }

}  // namespace tenfill
#endif
