#pragma once

#include <functional>

#include "kernels/sparse/sorted_cells.hpp"

namespace tenfill::sparse {

/// Work on the items from `first` to `end`. Numbers too small for a normal float count as 0 in it,
/// since factors that die away would otherwise slow a pass a hundredfold.
using RangeTask = std::function<void(std::size_t first, std::size_t end)>;

/// Deals this process's rows to the threads by their cell counts. See SortedCells::cut.
void for_own_rows(const SortedCells& cells, std::size_t row_cost, const RangeTask& task);

/// Deals `count` items to the threads, in blocks of `block` whatever their number.
void for_blocks(std::size_t count, std::size_t block, const RangeTask& task);

/// Rows of a factor matrix that make a block worth a thread.
inline constexpr std::size_t kRowBlock = 2048;

}  // namespace tenfill::sparse
