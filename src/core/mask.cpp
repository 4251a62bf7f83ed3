#include "core/mask.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "core/scan.hpp"

namespace tenfill {
namespace {

/// Adds to each sum a run of `width` marks.
void add_marks(const std::uint8_t* marks, std::size_t width, std::span<std::size_t> sums) {
  if (width == 1) {
#pragma omp simd
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += marks[i];
    return;
  }
  for (std::size_t i = 0; i < sums.size(); ++i, marks += width)
    sums[i] += std::accumulate(marks, marks + width, std::size_t{0});
}

}  // namespace

std::size_t CellMask::count() const {
  return count_where(std::span(marks), [](std::uint8_t mark) { return mark != 0; });
}

AroundAxis::AroundAxis(const Shape& shape, std::size_t axis) : length(shape[axis]) {
  for (std::size_t n = 0; n < axis; ++n) outer *= shape[n];
  for (std::size_t n = axis + 1; n < shape.size(); ++n) inner *= shape[n];
}

void for_each_series(const AroundAxis& around, const std::function<void(std::size_t)>& use) {
  // Neighbouring fibres share cache lines.
  constexpr std::size_t kTogether = 16;
  run_blocks(around.outer * around.inner, kTogether, [&](std::size_t first, std::size_t end) {
    for (std::size_t k = first; k < end; ++k)
      use(k / around.inner * around.length * around.inner + k % around.inner);
  });
}

void for_fibre_blocks(const AroundAxis& around,
                      const std::function<void(std::span<const FibreBlock>)>& use) {
  constexpr std::size_t kNarrowest = 64;
  const std::size_t width =
      std::min(std::max(kBlockCells / around.length, kNarrowest), around.inner);
  const std::size_t in_slab = (around.inner + width - 1) / width;
  run_blocks(around.outer * in_slab, kBlockCells / (around.length * width) + 1,
             [&](std::size_t first, std::size_t end) {
               std::vector<FibreBlock> blocks(end - first);
               std::size_t slab = first / in_slab;
               std::size_t column = first % in_slab * width;
               for (FibreBlock& block : blocks) {
                 block = {slab * around.inner + column,
                          slab * around.length * around.inner + column,
                          std::min(width, around.inner - column)};
                 column += width;
                 if (column < around.inner) continue;
                 column = 0;
                 ++slab;
               }
               use(blocks);
             });
}

CellMask observed_mask(const Observations& grid) {
  CellMask mask{grid.shape(), std::vector<std::uint8_t>(grid.values().size())};
  grid.values().visit([&](auto values) {
    map_cells(values, mask.marks.data(), [](auto x) { return !std::isnan(x); });
  });
  return mask;
}

CellMask unmarked_fibres(const CellMask& mask, std::size_t axis) {
  const AroundAxis around(mask.shape, axis);
  CellMask fibres{mask.shape, std::vector<std::uint8_t>(around.outer * around.inner, 1)};
  fibres.shape[axis] = 1;
  for_fibre_blocks(around, [&, length = around.length, inner = around.inner](auto blocks) {
    for (const FibreBlock block : blocks) {
      std::uint8_t* empty = &fibres.marks[block.fibre];
      const std::uint8_t* row = &mask.marks[block.cell];
      if (inner == 1) *empty = std::find(row, row + length, 1) == row + length ? 1 : 0;
      for (std::size_t i = 0; inner > 1 && i < length; ++i) {
#pragma omp simd
        for (std::size_t j = 0; j < block.width; ++j) empty[j] &= row[i * inner + j] ^ 1;
      }
    }
  });
  return fibres;
}

std::size_t count_unmarked_runs(const CellMask& mask, std::size_t axis) {
  const AroundAxis around(mask.shape, axis);
  std::atomic<std::size_t> runs = 0;
  for_fibre_blocks(around, [&](std::span<const FibreBlock> blocks) {
    std::size_t own = 0;
    for (const FibreBlock& block : blocks) {
      const std::uint8_t* row = &mask.marks[block.cell];
      own += static_cast<std::size_t>(std::count(row, row + block.width, 0));
      for (std::size_t i = 1; i < around.length; ++i, row += around.inner) {
        for (std::size_t j = 0; j < block.width; ++j) own += row[j] & ~row[j + around.inner] & 1;
      }
    }
    runs += own;
  });
  return runs;
}

std::vector<std::size_t> marks_by_index(const CellMask& mask, std::size_t axis) {
  const AroundAxis around(mask.shape, axis);
  const auto [outer, length, inner] = around;
  if (mask.marks.empty()) return std::vector<std::size_t>(length, 0);
  // A long slab is shared out by its indices, and short ones whole.
  constexpr std::size_t kRun = 1024;
  const std::size_t indices = std::min(std::max(kBlockCells / outer, kRun) / inner + 1, length);
  const std::size_t slabs = indices < length ? outer : 16 * kBlockCells / (length * inner) + 1;
  auto counts = map_blocks(outer, slabs, [&](std::size_t first_slab, std::size_t end_slab) {
    std::vector<std::size_t> own(around.length, 0);
    run_blocks(around.length, indices, [&](std::size_t first, std::size_t end) {
      widely([&] {
        for (std::size_t o = first_slab; o < end_slab; ++o) {
          add_marks(&mask.marks[(o * around.length + first) * around.inner], around.inner,
                    std::span(own).subspan(first, end - first));
        }
      });
    });
    return own;
  });
  for (std::size_t k = 1; k < counts.size(); ++k)
    std::ranges::transform(counts[0], counts[k], counts[0].begin(), std::plus());
  return std::move(counts[0]);
}

void set_slice(CellMask& mask, std::size_t axis, std::size_t index, std::uint8_t mark) {
  const auto [outer, length, inner] = AroundAxis(mask.shape, axis);
  for (std::size_t o = 0; o < outer; ++o) {
    std::fill_n(mask.marks.data() + (o * length + index) * inner, inner, mark);
  }
}

}  // namespace tenfill
