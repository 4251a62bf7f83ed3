#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "io/table/sheet/table.hpp"

namespace tenfill::table {

/// A new table, written a cell at a time.
class RowSink {
 public:
  virtual ~RowSink() = default;
  /// Users' text, which stays text. It may be empty.
  virtual void text(std::string_view text) = 0;
  /// A plain number with a decimal point, or "NaN". `fill` says that tenfill made it.
  virtual void number(std::string_view digits, bool fill) = 0;
  virtual void end_row() = 0;
  virtual void close() = 0;
};

/// A workbook for ".xlsx", tabs for ".tsv", and commas otherwise.
[[nodiscard]] std::unique_ptr<RowSink> open_row_sink(const std::filesystem::path& path);

/// Writes a table again with changes: in kind, or cell by cell where `path` names another format.
[[nodiscard]] std::unique_ptr<Editor> open_editor(const Table& table,
                                                  const std::filesystem::path& path);

}  // namespace tenfill::table
