#pragma once

namespace tenfill {

/// The width in bits of the vectors that the kernels use on this processor: 128, 256 or 512.
[[nodiscard]] int vector_bits();

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)
namespace wide_detail {

template <class Loops>
[[gnu::target("avx2,fma,bmi2,popcnt"), gnu::flatten]] void in_256_bits(const Loops& loops) {
  loops();
}

template <class Loops>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi2,popcnt"), gnu::flatten]] void
in_512_bits(const Loops& loops) {
  loops();
}

}  // namespace wide_detail

/// Runs plain loops as compiled for this processor's vectors. All that they call is inlined three
/// times, so they should be short.
template <class Loops>
void widely(const Loops& loops) {
  const int bits = vector_bits();
  if (bits == 512) return wide_detail::in_512_bits(loops);
  if (bits == 256) return wide_detail::in_256_bits(loops);
  loops();
}
#else
template <class Loops>
void widely(const Loops& loops) {
  loops();
}
#endif

}  // namespace tenfill
