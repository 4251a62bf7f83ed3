#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

/// References to a worksheet's cells, in the A1 style. Rows and columns count from 0.
namespace tenfill::table {

/// "AB" for column 27.
[[nodiscard]] std::string column_letters(std::size_t column);

/// A block of cells, with both its ends.
struct CellRange {
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t bottom = 0;
  std::size_t right = 0;

  /// Reads "B2:C9" or "B2". Empty for anything else.
  [[nodiscard]] static std::optional<CellRange> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// The union of ranges that do not overlap.
class CellSet {
 public:
  void add(const CellRange& range);
  [[nodiscard]] bool contains(std::size_t row, std::size_t column) const;

 private:
  /// For each column, the last row of each run by its first.
  std::map<std::size_t, std::map<std::size_t, std::size_t>> runs_;
};

/// Whether a formula may name a cell by its place, and not only by a table's column.
[[nodiscard]] bool refers_by_place(std::string_view formula);

}  // namespace tenfill::table
