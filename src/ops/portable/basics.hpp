#pragma once

// The code of this folder is built by the host's compiler and by CUDA's. It is of two kinds.
//
// A *formula* is called as formula(k) for every k of a range, in any order, and no two calls write
// the same number.
//
// A *block kernel* is called as kernel(block, k). It is run by lanes() threads, which share
// shared_bytes() of fast memory at block.shared(). block.each(step) has every lane do step(lane),
// and then waits for them all; a lane keeps its own values in a Block::Own<T>. Code between the
// steps is run by all lanes alike, so it must not read what the next step writes.

#include <cmath>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define TENFILL_PORTABLE __host__ __device__
#else
#define TENFILL_PORTABLE
#endif

// An array stays in registers only where every index into it is known when compiling.
#ifdef __CUDA_ARCH__
#define TENFILL_UNROLL _Pragma("unroll")
#else
#define TENFILL_UNROLL
#endif

namespace tenfill::portable {

template <class Kernel>
concept BlockKernel = requires(const Kernel& kernel) {
  kernel.shared_bytes();
};

/// Four numbers that are loaded at once.
template <class T>
struct alignas(16) Quad {
  T at[4];
};

template <class T>
TENFILL_PORTABLE Quad<T>* quads(T* numbers) {
  return reinterpret_cast<Quad<T>*>(numbers);
}
template <class T>
TENFILL_PORTABLE const Quad<T>* quads(const T* numbers) {
  return reinterpret_cast<const Quad<T>*>(numbers);
}

/// Divides numbers under 2³¹ by a multiplication (Granlund and Montgomery, 1994).
class Divisor {
 public:
  constexpr Divisor() = default;
  constexpr explicit Divisor(std::size_t by) : by_(static_cast<unsigned>(by)) {
    while ((std::uint64_t{1} << (shift_ - 31)) < by) ++shift_;
    magic_ = static_cast<unsigned>(((std::uint64_t{1} << shift_) + by - 1) / by);
  }

  [[nodiscard]] constexpr unsigned value() const { return by_; }
  [[nodiscard]] constexpr unsigned into(unsigned number) const {
    return static_cast<unsigned>(std::uint64_t{number} * magic_ >> shift_);
  }

 private:
  unsigned by_ = 1;
  unsigned magic_ = 1U << 31;
  unsigned shift_ = 31;
};

}  // namespace tenfill::portable
