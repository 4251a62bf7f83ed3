#include "io/table/xlsx/xlsx_rows.hpp"

#include <algorithm>
#include <sstream>

#include "core/parallel.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// Puts a waiting row in its place.
void place_after(pugi::xml_node before, pugi::xml_node& row) {
  const pugi::xml_node waiting = row;
  row = before.parent().insert_copy_after(waiting, before);
  waiting.parent().remove_child(waiting);
}

void renumber_row(pugi::xml_node row, std::size_t number) {
  require_sheet_size(number + 1, 1);
  for (const auto& [column, cell] : cells_of(row)) set_reference(cell, column, number);
  attribute(row, "r") = number + 1;
}

bool pins_rows(pugi::xml_node node) {
  const std::string_view name = local_name(node);
  if (name == "f") return !node.attribute("ref").empty() || refers_by_place(node.child_value());
  return name.size() > 3 &&
         is_among(name,
                  "mergecell|hyperlink|drawing|legacydrawing|conditionalformatting|"
                  "datavalidation|definedname|pivotcache");
}

}  // namespace

CellNodes cells_of(pugi::xml_node row) {
  CellNodes cells;
  for_each_numbered(row, [&](pugi::xml_node cell, std::size_t column) {
    cells.emplace_hint(cells.end(), column, cell);
  });
  return cells;
}

void set_reference(pugi::xml_node cell, std::size_t column, std::size_t row) {
  attribute(cell, "r") = CellRange{row, column, row, column}.text().c_str();
}

SheetRows::SheetRows(const Worksheet& sheet)
    : xml(*sheet.book, sheet.tab.part),
      sheet_(sheet),
      rooms_(xml.stretches()),
      parents_(rooms_.size()) {
  std::vector<std::map<std::size_t, pugi::xml_node>> rows(rooms_.size());
  run_tasks(rooms_.size(), [&](std::size_t k) {
    for_each_numbered(parents_[k] = xml.rows(k, rooms_[k]),
                      [&](pugi::xml_node row, std::size_t number) { rows[k][number] = row; });
  });
  for (auto& stretch : rows) rows_.merge(stretch);
  waiting_.append_child(parents_[0].name());
}

pugi::xml_node SheetRows::row(std::size_t number) {
  const auto [found, fresh] = rows_.try_emplace(number);
  if (fresh) {
    const auto next = std::next(found);
    pugi::xml_node parent = next != rows_.end() ? next->second.parent() : parents_.back();
    found->second = add_element(parent, "row");
    attribute(found->second, "r") = number + 1;
    if (next != rows_.end()) parent.insert_move_before(found->second, next->second);
  }
  return found->second;
}

pugi::xml_node SheetRows::add_below(std::size_t number, std::size_t like) {
  (void)row(number);
  const pugi::xml_node above = row(like);
  pugi::xml_node made = add_element(waiting_.document_element(), "row");
  for (const char* name : {"s", "customFormat", "ht", "customHeight"})
    made.append_copy(above.attribute(name));
  for (const auto& [column, model] : cells_of(above)) {
    if (model.attribute("s").empty()) continue;
    pugi::xml_node cell = add_element(made, "c");
    set_reference(cell, column, number);
    cell.append_copy(model.attribute("s"));
  }
  added_.emplace(number, made);
  return made;
}

void SheetRows::place_added() {
  if (added_.empty()) return;
  for (const std::string& name : sheet_.book->related(sheet_.tab.part, "table")) {
    tables.emplace_back().name = name;
    sheet_.book->load(name, tables.back().document);
  }
  rows_are_referred_to() ? append_added() : insert_added();
  for (const TablePart& table : tables) copy_column_formulas(table.document.document_element());
}

/// Whether anything in the workbook refers to cells by their place, so that rows must not move.
bool SheetRows::rows_are_referred_to() const {
  const auto pinned_by = [&](const std::string& part) {
    pugi::xml_document other;
    sheet_.book->load(part, other);
    return !other.find_node(pins_rows).empty();
  };
  return pinned_by(sheet_.book->workbook_part) ||
         std::ranges::any_of(sheet_.book->tabs, pinned_by, &Book::Tab::part);
}

void SheetRows::insert_added() {
  std::vector<std::size_t> above;
  for (const auto& [number, old] : rows_) {
    if (!above.empty()) renumber_row(old, number + above.size());
    pugi::xml_node before = old;
    for (auto [added, end] = added_.equal_range(number); added != end; ++added) {
      above.push_back(number);
      place_after(before, added->second);
      renumber_row(before = added->second, number + above.size());
    }
  }
  change_ranges([&](CellRange& range, pugi::xml_node /*owner*/) {
    range.top += std::ranges::lower_bound(above, range.top) - above.begin();
    range.bottom += std::ranges::upper_bound(above, range.bottom) - above.begin();
  });
}

void SheetRows::append_added() {
  // Rows that are only formatted give way.
  std::size_t last = added_.rbegin()->first;
  for (const auto& [number, old] : rows_) {
    for (const auto& [column, cell] : cells_of(old)) {
      if (!cell.first_child().empty() || sheet_.locked.contains(number, column))
        last = std::max(last, number);
    }
  }
  std::size_t number = last;
  pugi::xml_node before = rows_.at(last);
  for (auto& [above, added] : added_) {
    place_after(before, added);
    renumber_row(before = added, ++number);
    if (auto blank = rows_.extract(number)) blank.mapped().parent().remove_child(blank.mapped());
  }
  change_ranges([&](CellRange& range, pugi::xml_node owner) {
    const bool totals = owner.attribute("totalsRowCount").as_uint() > 0;
    if (range.bottom >= last && range.top < last && !totals)
      range.bottom = std::max(range.bottom, number);
  });
}

void SheetRows::change_ranges(const std::function<void(CellRange&, pugi::xml_node)>& change) {
  const std::function<void(pugi::xml_node)> visit = [&](pugi::xml_node node) {
    if (!is_among(local_name(node),
                  "worksheet|table|autofilter|sortstate|sortcondition|conditionalformatting|"
                  "datavalidations|datavalidation")) {
      return;
    }
    for (const char* name : {"ref", "sqref"}) {
      std::istringstream old(node.attribute(name).value());
      std::string changed;
      for (std::string word; old >> word; changed += (changed.empty() ? "" : " ") + word) {
        auto range = CellRange::parse(word);
        if (!range) continue;
        change(*range, node);
        word = range->text();
      }
      node.attribute(name) = changed.c_str();
    }
    for (const pugi::xml_node child : node) visit(child);
  };
  visit(xml.frame.document_element());
  for (const TablePart& table : tables) visit(table.document.document_element());
}

/// A new row of a table gets the formulas of its calculated columns, with the fills as results.
void SheetRows::copy_column_formulas(pugi::xml_node table) {
  const auto range = CellRange::parse(table.attribute("ref").value());
  if (!range) return;
  std::size_t column = range->left;
  for (const pugi::xml_node heading : element(table, "tableColumns")) {
    const pugi::xml_node formula = element(heading, "calculatedColumnFormula");
    const std::size_t at = column++;
    if (formula.empty() || refers_by_place(formula.child_value())) continue;
    for (const auto& [above, added] : added_) {
      const std::size_t number = added.attribute("r").as_ullong() - 1;
      pugi::xml_node cell = cells_of(added)[at];
      if (number < range->top || number > range->bottom || element(cell, "v").empty()) continue;
      cell.prepend_move(add_element(cell, "f")).text() = formula.child_value();
    }
  }
}

}  // namespace tenfill::table
