#pragma once

#include <map>
#include <set>

#include "io/table/xlsx/xlsx_book.hpp"

namespace tenfill::table {

/// How the cells of each column are stored, for those that a fill adds.
struct ColumnHabits {
  /// The style of each column's first number.
  std::map<std::size_t, unsigned> number_styles;
  std::set<std::size_t> booleans;
};

[[nodiscard]] bool holds_number(pugi::xml_node cell);

/// The cells of a stretch of rows that hold something, spelled out: numbers and ISO dates bare, and
/// text in quotes.
struct SpelledRows {
  SpelledRows() = default;
  SpelledRows(const Book& book, pugi::xml_node parent);

  struct Cell {
    std::size_t column;
    /// Where its own text ends in `text`.
    std::size_t end;
    /// One of the book's strings, which is not copied for each cell that names it. Not in quotes.
    const std::string* shared;
  };
  struct Row {
    std::size_t number;
    /// Where its cells end in `cells`.
    std::size_t end;
  };

  [[nodiscard]] std::string_view own_text(std::size_t cell) const;

  std::vector<Row> rows;
  std::vector<Cell> cells;
  std::string text;
  /// The cells that formulas own.
  std::vector<CellRange> owned;
  ColumnHabits habits;
};

}  // namespace tenfill::table
