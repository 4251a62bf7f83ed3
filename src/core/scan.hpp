#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/wide.hpp"

namespace tenfill {

/// `first ? a : b` without a branch, which would mispredict at each gap.
template <class T>
[[nodiscard]] T either(bool first, T a, T b) {
  const T both[] = {b, a};
  return both[first ? 1 : 0];
}

/// How many of the values pass a test without branches, on all threads.
template <class T, class Test>
[[nodiscard]] std::size_t count_where(std::span<const T> values, Test test) {
  const auto counts =
      map_blocks(values.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
        std::size_t count = 0;
        widely([&] {
          std::uint32_t own = 0;
          for (std::size_t k = first; k < end; ++k) own += test(values[k]) ? 1 : 0;
          count = own;
        });
        return count;
      });
  return std::reduce(counts.begin(), counts.end());
}

/// Sets out[k] = map(values[k]), on all threads.
template <class T, class U, class Map>
void map_cells(std::span<const T> values, U* out, Map map) {
  run_blocks(values.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
    widely([from = values.data(), to = out, first, end, map] {
#pragma omp simd
      for (std::size_t k = first; k < end; ++k) to[k] = map(from[k]);
    });
  });
}

template <class T>
[[nodiscard]] Buffer<T> copy_of(std::span<const T> values) {
  Buffer<T> copy(values.size());
  map_cells(values, copy.data(), [](T value) { return value; });
  return copy;
}

/// The places from `first` up to `end` that hold NaN.
template <class T>
[[nodiscard]] std::vector<std::size_t> gaps_between(std::span<const T> values, std::size_t first,
                                                    std::size_t end) {
  std::vector<std::size_t> gaps(end - first);
  std::size_t count = 0;
  // Without a branch, which would mispredict.
  for (std::size_t at = first; at < end; ++at) {
    gaps[count] = at;
    count += std::isnan(values[at]) ? 1 : 0;
  }
  gaps.resize(count);
  return gaps;
}

}  // namespace tenfill
