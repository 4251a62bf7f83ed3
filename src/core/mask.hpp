#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "tenfill/observations.hpp"

namespace tenfill {

/// A grid of 0s and 1s.
struct CellMask {
  Shape shape;
  std::vector<std::uint8_t> marks;

  [[nodiscard]] std::size_t count() const;
};

/// A grid seen as outer × length × inner, around one of its axes.
struct AroundAxis {
  AroundAxis(const Shape& shape, std::size_t axis);

  std::size_t outer = 1;
  std::size_t length;
  std::size_t inner = 1;
};

/// Calls use(offset of its first cell) for each fibre along the axis, on all threads.
void for_each_series(const AroundAxis& around, const std::function<void(std::size_t)>& use);

/// The observed cells of a grid.
[[nodiscard]] CellMask observed_mask(const Observations& grid);

/// The fibres along an axis that have no mark, as a grid in which that axis has length 1.
[[nodiscard]] CellMask unmarked_fibres(const CellMask& mask, std::size_t axis);

/// How many marks each index of an axis has.
[[nodiscard]] std::vector<std::size_t> marks_by_index(const CellMask& mask, std::size_t axis);

/// Sets every cell that has this index on this axis.
void set_slice(CellMask& mask, std::size_t axis, std::size_t index, std::uint8_t mark);

/// Calls use(first offset, step between offsets, length) for each run of unmarked cells along an
/// axis that has at least `shortest` cells.
template <class Use>
void for_each_unmarked_run(const CellMask& mask, std::size_t axis, Use use,
                           std::size_t shortest = 1) {
  const AroundAxis around(mask.shape, axis);
  std::vector<std::size_t> runs(around.inner, 0);
  for (std::size_t o = 0; o < around.outer; ++o) {
    for (std::size_t i = 0; i <= around.length; ++i) {
      const std::size_t row = (o * around.length + i) * around.inner;
      for (std::size_t j = 0; j < around.inner; ++j) {
        // Without a branch on the mark, which would mispredict.
        const std::size_t ends =
            i < around.length ? std::min<std::size_t>(mask.marks[row + j], 1) : 1;
        const std::size_t length = runs[j] * ends;
        runs[j] = (runs[j] + 1) * (1 - ends);
        if (length >= shortest) use(row + j - length * around.inner, around.inner, length);
      }
    }
  }
}

}  // namespace tenfill
