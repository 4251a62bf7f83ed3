#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/table/time_column.hpp"

namespace tenfill::table {

/// What each column of a wide table is for. Those that are not data pass through.
struct WidePlan {
  WidePlan(const Table& table, const ReadOptions& options);

  std::vector<std::size_t> data;
  /// Columns that label every row. A row with nothing in these, and no number, is padding.
  std::vector<std::size_t> keys;
  std::optional<TimeColumn> time;
  /// A column with the time of day, beside one of dates.
  std::optional<std::size_t> clock;
  std::vector<std::string> warnings;
};

}  // namespace tenfill::table
