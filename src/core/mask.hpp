#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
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

/// Neighbouring fibres along an axis, whose cells at each index lie side by side.
struct FibreBlock {
  /// The first fibre's number and the offset of its first cell.
  std::size_t fibre;
  std::size_t cell;
  std::size_t width;
};

/// Calls use(the blocks of one task) for all fibres, on all threads.
void for_fibre_blocks(const AroundAxis& around,
                      const std::function<void(std::span<const FibreBlock>)>& use);

/// The observed cells of a grid.
[[nodiscard]] CellMask observed_mask(const Observations& grid);

/// The fibres along an axis that have no mark, as a grid in which that axis has length 1.
[[nodiscard]] CellMask unmarked_fibres(const CellMask& mask, std::size_t axis);

/// How many marks each index of an axis has.
[[nodiscard]] std::vector<std::size_t> marks_by_index(const CellMask& mask, std::size_t axis);

/// Sets every cell that has this index on this axis.
void set_slice(CellMask& mask, std::size_t axis, std::size_t index, std::uint8_t mark);

/// Calls use(first offset, step between offsets, length) for each run of unmarked cells in these
/// fibres that has at least `shortest` cells.
template <class Use>
void for_each_unmarked_run(const CellMask& mask, const AroundAxis& around,
                           std::span<const FibreBlock> blocks, std::size_t shortest, Use use) {
  std::vector<std::size_t> runs(blocks[0].width, 0);
  for (const FibreBlock& block : blocks) {
    runs.resize(block.width, 0);
    for (std::size_t i = 0; i <= around.length; ++i) {
      const std::size_t row = block.cell + i * around.inner;
      for (std::size_t j = 0; j < block.width; ++j) {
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

/// The same for all runs along an axis, on the calling thread.
template <class Use>
void for_each_unmarked_run(const CellMask& mask, std::size_t axis, Use use) {
  const AroundAxis around(mask.shape, axis);
  std::vector<FibreBlock> slabs;
  for (std::size_t o = 0; o < around.outer; ++o)
    slabs.push_back({o * around.inner, o * around.length * around.inner, around.inner});
  for_each_unmarked_run(mask, around, slabs, 1, use);
}

/// How many runs of unmarked cells there are along an axis.
[[nodiscard]] std::size_t count_unmarked_runs(const CellMask& mask, std::size_t axis);

}  // namespace tenfill
