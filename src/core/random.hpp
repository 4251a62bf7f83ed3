#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace tenfill {

/// Counter-based random numbers (Philox). A stream is named by a seed and up to three numbers, such
/// as (sweep, axis, row), and costs nothing to start, so results need not depend on the schedule.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed, std::uint64_t a = 0, std::uint64_t b = 0, std::uint64_t c = 0)
      : key_{seed, 0}, counter_{0, a, b, c} {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() {
    if (left_ == 0) refill();
    return block_[--left_];
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  /// In [0, count).
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }
  double normal();
  void normals(std::span<float> out);
  /// ±1, which serve for normals wherever many are summed.
  void signs(std::span<float> out);
  /// Gamma with this shape and scale 1.
  double gamma(double shape);

  template <class List>
  void shuffle(List& items) {
    for (std::size_t k = items.size(); k > 1; --k) std::swap(items[k - 1], items[below(k)]);
  }

 private:
  void refill();

  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t left_ = 0;
};

}  // namespace tenfill
