#include "table/grid/grid_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "table/typing.hpp"

namespace tenfill::table {
namespace {

bool is_own_block(const Frame& frame, const RowLayout& layout,
                  const std::vector<std::size_t>& variables) {
  if (!layout.slots.empty() || layout.slot_count() != frame.rows || layout.dating) return false;
  const auto start = [&](std::size_t column) {
    return frame.columns[column].numbers.block.visit(
        [](auto block) { return static_cast<const void*>(block.data()); });
  };
  for (std::size_t k = 0; k < variables.size(); ++k) {
    const Numbers& numbers = frame.columns[variables[k]].numbers;
    if (layout.roles[variables[k]].levels || numbers.first != k ||
        numbers.stride != variables.size() || numbers.block.size() != frame.rows * numbers.stride ||
        start(variables[k]) != start(variables[0]))
      return false;
  }
  return true;
}

/// Calls put(row, value) for the rows [from, to) of a variable.
template <class Put>
void read_variable(const Frame& frame, const RowLayout& layout, std::size_t column,
                   std::size_t from, std::size_t to, Put put) {
  if (const auto& levels = layout.roles[column].levels) {
    for (std::size_t row = from; row < to; ++row)
      put(row, levels->codes[row] == kUnseen ? NAN : static_cast<double>(levels->codes[row]));
  } else if (layout.dating == column) {
    for (std::size_t row = from; row < to; ++row)
      put(row, static_cast<double>(layout.times->times[row].utc()) / kDay);
  } else {
    const Numbers& numbers = frame.columns[column].numbers;
    numbers.block.visit([&](auto block) {
      for (std::size_t row = from; row < to; ++row)
        put(row, block[numbers.first + row * numbers.stride]);
    });
  }
}

template <class T>
Values gather_grid(const Frame& frame, const RowLayout& layout,
                   const std::vector<std::size_t>& variables) {
  constexpr std::size_t kBandCells = 4096;
  constexpr std::size_t kBandsInTask = 64;
  const std::size_t width = variables.size();
  const std::size_t slots = layout.slot_count();
  require_memory(static_cast<double>(slots) * static_cast<double>(width) * sizeof(T),
                 fmt::format("a table of {} x {} cells", slots, width));
  const bool moved = !layout.slots.empty() || slots > frame.rows;
  Buffer<T> grid(slots * width);
  if (moved) std::ranges::fill(grid, NAN);
  // A band of rows stays in cache while each column is copied into it.
  const std::size_t band = std::max<std::size_t>(kBandCells / width, 16);
  const std::size_t share = layout.shares_slots ? frame.rows : band * kBandsInTask;
  run_blocks(frame.rows, share, [&](std::size_t first, std::size_t end) {
    for (std::size_t from = first; from < end; from += band) {
      for (std::size_t k = 0; k < width; ++k) {
        read_variable(frame, layout, variables[k], from, std::min(end, from + band),
                      [&](std::size_t row, double value) {
                        T& cell = grid[layout.slot(row) * width + k];
                        if (!moved || std::isnan(cell)) cell = static_cast<T>(value);
                      });
      }
    }
  });
  return grid;
}

}  // namespace

Values grid_values(const Frame& frame, const RowLayout& layout,
                   const std::vector<std::size_t>& variables) {
  const bool narrow = std::ranges::all_of(variables, [&](std::size_t column) {
    return frame.columns[column].numbers.block.precision() == Precision::float32 &&
           layout.dating != column;
  });
  return is_own_block(frame, layout, variables) ? frame.columns[variables[0]].numbers.block
         : narrow                               ? gather_grid<float>(frame, layout, variables)
                                                : gather_grid<double>(frame, layout, variables);
}

void check_numbers(const Frame& frame, const RowLayout& layout,
                   const std::vector<std::size_t>& variables, const ReadOptions& options) {
  for (std::size_t row = 0; row < frame.rows; ++row) {
    for (const std::size_t column : variables) {
      if (!layout.roles[column].levels && layout.dating != column)
        check_number(frame, row, column, options);
    }
  }
}

}  // namespace tenfill::table
