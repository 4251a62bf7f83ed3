#pragma once

#include <optional>
#include <vector>

#include "table/levels.hpp"
#include "table/time/row_times.hpp"

namespace tenfill::table {

/// With fewer times, a stack is better seen as records that an id groups.
inline constexpr std::size_t kFewestCubeSteps = 12;

/// Stations or subjects, each with at most one row for a time.
struct Stack {
  std::vector<std::size_t> columns;
  Levels entities;
  /// The number of different times.
  std::size_t steps = 0;
};

/// The different times in order, and which of them each row has.
struct DistinctTimes {
  explicit DistinctTimes(const std::vector<Moment>& times);

  std::vector<Moment> moments;
  std::vector<Index> steps;
};

/// Looks for the one to three columns that tell the rows of one time apart. Where each station has
/// a clock of its own, it moves the times to their common steps. `unsure` marks rows that may seem
/// to repeat another, or is empty.
[[nodiscard]] std::optional<Stack> find_stack(const Frame& frame, const std::vector<Wish>& wishes,
                                              RowTimes& times, const std::vector<bool>& unsure);

/// In a table without times: a column that counts visits or steps, and the stack that it makes.
[[nodiscard]] std::optional<std::pair<std::size_t, Stack>> find_panel(
    const Frame& frame, const std::vector<Wish>& wishes, const std::vector<bool>& unsure);

}  // namespace tenfill::table
