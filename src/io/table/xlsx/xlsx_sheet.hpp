#pragma once

#include <memory>

#include "io/table/sheet/sheet.hpp"
#include "io/table/xlsx/xlsx_cells.hpp"

namespace tenfill::table {

/// A worksheet spelled out as text.
class Worksheet final : public Sheet {
 public:
  Worksheet(std::shared_ptr<const Book> whole, std::size_t which);

  [[nodiscard]] std::string place(std::size_t offset) const override;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::unique_ptr<Editor> edit(const std::filesystem::path& path) const override;

  /// The row, from 0, that holds this offset of the text.
  [[nodiscard]] std::size_t row_at(std::size_t offset) const;

  std::shared_ptr<const Book> book;
  const Book::Tab& tab;
  /// Columns to the left of this one are empty, and are left out of the text.
  std::size_t first_column = kMaxColumns;
  /// Cells that take no value: the hidden parts of merged ranges, and the results of array
  /// formulas.
  CellSet locked;
  ColumnHabits habits;

 private:
  void spell(std::span<const SpelledRows> stretches, const std::vector<CellRange>& merged,
             std::size_t last_column);

  std::string spelled_;
  std::vector<std::size_t> row_offsets_;
};

}  // namespace tenfill::table
