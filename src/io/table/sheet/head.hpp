#pragma once

#include <vector>

#include "io/table/sheet/layout.hpp"

namespace tenfill::table {

/// A row, with what each of its cells holds.
struct SortedRow {
  SortedRow(Row typed, std::size_t next_row, const MissingCodes& missing);

  [[nodiscard]] Content kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : Content::missing;
  }
  [[nodiscard]] std::size_t count(Content wanted) const;
  [[nodiscard]] bool has_data() const { return count(Content::number) + count(Content::date) > 0; }

  Row row;
  std::size_t next;
  std::vector<Content> kinds;
  bool below_blank = false;
};

/// The first rows of a sheet, without blank rows and comments.
struct Head {
  Head(const Sheet& sheet, char separator, const MissingCodes& missing, std::size_t most_rows);

  /// The rows that surely lie below any title.
  [[nodiscard]] std::span<const SortedRow> settled() const;

  std::vector<SortedRow> rows;
  /// The usual number of fields.
  std::size_t width = 0;
};

}  // namespace tenfill::table
