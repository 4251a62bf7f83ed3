#pragma once

#include <limits>
#include <string>

#include "io/table/layout.hpp"

namespace tenfill::table {

/// What the surveyed rows show of a column.
struct Column {
  /// Empty where the header gives none.
  std::string name{};
  Content kind = Content::missing;
  NumberStyle style{};
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t gaps = 0;
  std::size_t cells = 0;
  /// How many cells differ; counted only in tables narrow enough to be lists.
  std::size_t distinct = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool whole = true;
  /// Whether each number is above the one before, or each below.
  bool monotone = true;
  /// Whether its numbers are codes of one length with leading zeros, such as 001001.
  bool codes = false;
  bool quoted = false;
  /// Whether nothing at all is typed in it.
  bool blank = true;

  /// Whether its name is one such as "id", "userId" or "sensor_id".
  [[nodiscard]] bool named_as_id() const;
  /// Whether its name is one such as "time", "date" or "year".
  [[nodiscard]] bool named_as_time() const;
};

}  // namespace tenfill::table
