#pragma once

#include <deque>
#include <map>

#include "io/table/xlsx/xlsx_sheet.hpp"
#include "io/table/xlsx/xlsx_xml.hpp"

namespace tenfill::table {

using CellNodes = std::map<std::size_t, pugi::xml_node>;

/// A row's cells, by column.
[[nodiscard]] CellNodes cells_of(pugi::xml_node row);
void set_reference(pugi::xml_node cell, std::size_t column, std::size_t row);

/// A worksheet's rows while it is edited, and the tables ("Format as Table") that lie over them.
class SheetRows {
 public:
  explicit SheetRows(const Worksheet& sheet);

  /// The row of this number, from 0. In a sheet of one column, a gap may have had none.
  [[nodiscard]] pugi::xml_node row(std::size_t number);
  /// A new row that follows this one, with the height and the cells' styles of the row `like`.
  [[nodiscard]] pugi::xml_node add_below(std::size_t number, std::size_t like);

  /// Gives the new rows their places, and stretches tables, filters and rules over them.
  void place_added();

  [[nodiscard]] std::string text() const { return xml.text(parents_); }

  struct TablePart {
    std::string name;
    pugi::xml_document document;
  };

  SheetXml xml;
  std::deque<TablePart> tables;

 private:
  [[nodiscard]] bool rows_are_referred_to() const;
  void insert_added();
  void append_added();
  void change_ranges(const std::function<void(CellRange&, pugi::xml_node)>& change);
  void copy_column_formulas(pugi::xml_node table);

  const Worksheet& sheet_;
  /// For each stretch.
  std::vector<pugi::xml_document> rooms_;
  std::vector<pugi::xml_node> parents_;
  std::map<std::size_t, pugi::xml_node> rows_;
  /// New rows, by the row that they follow, and where they wait for their places.
  std::multimap<std::size_t, pugi::xml_node> added_;
  pugi::xml_document waiting_;
};

}  // namespace tenfill::table
