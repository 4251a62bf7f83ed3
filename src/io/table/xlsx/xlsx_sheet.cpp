#include "io/table/xlsx/xlsx_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "io/table/sheet/head.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "io/table/xlsx/xlsx_xml.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// How many cells of a sheet's first rows read as numbers.
std::size_t numbers_on_top(const Sheet& sheet) {
  std::size_t count = 0;
  for (const SortedRow& row : Head(sheet, sheet.separator, MissingCodes(), 100).rows)
    count += row.count(Content::number);
  return count;
}

}  // namespace

Worksheet::Worksheet(std::shared_ptr<const Book> whole, std::size_t which)
    : book(std::move(whole)), tab(book->tabs[which]) {
  const SheetXml xml(*book, tab.part);
  std::vector<SpelledRows> stretches(xml.stretches());
  run_tasks(stretches.size(), [&](std::size_t k) {
    pugi::xml_document room;
    stretches[k] = SpelledRows(*book, xml.rows(k, room));
  });
  std::size_t last_column = 0;
  double bytes = 0;
  for (SpelledRows& stretch : stretches) {
    habits.number_styles.merge(stretch.habits.number_styles);
    habits.booleans.merge(stretch.habits.booleans);
    bytes += static_cast<double>(stretch.text.size());
    for (const SpelledRows::Cell& cell : stretch.cells) {
      bytes += cell.shared != nullptr ? static_cast<double>(cell.shared->size() + 2) : 0;
      first_column = std::min(first_column, cell.column);
      last_column = std::max(last_column, cell.column);
    }
  }
  first_column = std::min(first_column, last_column);
  for (const SpelledRows& stretch : stretches)
    bytes += static_cast<double>(stretch.rows.size() * (last_column - first_column + 1));
  require_memory(2 * bytes, "the sheet");
  const auto lock = [&](CellRange range) {
    range.right = std::min(range.right, last_column);
    if (range.top <= range.bottom) locked.add(range);
  };
  for (const SpelledRows& stretch : stretches) std::ranges::for_each(stretch.owned, lock);
  std::vector<CellRange> merged;
  for (const pugi::xml_node entry : element(xml.frame.document_element(), "mergeCells")) {
    const auto range = CellRange::parse(entry.attribute("ref").value());
    if (!range) continue;
    merged.push_back(*range);
    lock({range->top + 1, range->left, range->bottom, range->left});
    lock({range->top, range->left + 1, range->bottom, range->right});
  }
  spell(stretches, merged, last_column);
  text = spelled_;
  typed = true;
}

void Worksheet::spell(std::span<const SpelledRows> stretches, const std::vector<CellRange>& merged,
                      std::size_t last_column) {
  // What is merged down a column holds for each of its rows, as a reader would take it.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> bottoms;
  for (const CellRange& range : merged) bottoms[{range.top, range.left}] = range.bottom;
  std::vector<std::string> fields(last_column - first_column + 1);
  std::vector<std::size_t> held_until(fields.size());
  const MissingCodes missing;
  std::vector<std::string> unwritable;
  const auto add_row = [&](const SpelledRows& stretch, std::size_t row) {
    const std::size_t number = stretch.rows[row].number;
    if (number < row_offsets_.size()) refuse_reference("row", std::to_string(number + 1));
    for (; row_offsets_.size() < number; spelled_ += '\n') row_offsets_.push_back(spelled_.size());
    row_offsets_.push_back(spelled_.size());
    for (std::size_t k = 0; k < fields.size(); ++k) {
      if (held_until[k] < number) fields[k].clear();
    }
    for (std::size_t k = row > 0 ? stretch.rows[row - 1].end : 0; k < stretch.rows[row].end; ++k) {
      const auto& [column, end, shared] = stretch.cells[k];
      std::string& field = fields[column - first_column];
      shared != nullptr ? field = in_quotes(*shared) : field = stretch.own_text(k);
      if (const auto bottom = bottoms.find({number, column}); bottom != bottoms.end())
        held_until[column - first_column] = bottom->second;
    }
    // A title is merged too, and has no numbers beside it.
    const bool data =
        std::ranges::any_of(fields, [](auto& one) { return !one.empty() && one[0] != '"'; });
    for (std::size_t k = 0; data && k < fields.size(); ++k) {
      const std::size_t column = first_column + k;
      if (locked.contains(number, column) && missing.has_word(bare(fields[k])))
        unwritable.push_back(CellRange{number, column, number, column}.text());
    }
    std::size_t bytes = 0;
    for (const std::string& field : fields) bytes += field.size() + 1;
    if (spelled_.size() + bytes > spelled_.capacity())
      require_memory(2 * static_cast<double>(spelled_.size() + bytes), "the sheet");
    for (const std::string& field : fields) spelled_.append(field) += ',';
    spelled_.back() = '\n';
  };
  for (const SpelledRows& stretch : stretches) {
    for (std::size_t row = 0; row < stretch.rows.size(); ++row) add_row(stretch, row);
  }
  if (unwritable.empty()) return;
  warnings.push_back(fmt::format(
      "a workbook gets no fill where a merged range hides a cell or a formula owns it: {}",
      first_few(unwritable, 5)));
}

std::size_t Worksheet::row_at(std::size_t offset) const {
  return std::ranges::upper_bound(row_offsets_, offset) - row_offsets_.begin() - 1;
}

std::string Worksheet::place(std::size_t offset) const {
  return fmt::format("row {}", row_at(offset) + 1);
}

std::string Worksheet::describe() const {
  return fmt::format("sheet {} of a workbook", shown(tab.name));
}

std::shared_ptr<Sheet> workbook_sheet(io::Bytes file, const std::string& wanted) {
  if (file.view.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError("it has a password or the old .xls format; save it as a plain .xlsx workbook");
  }
  const auto book = std::make_shared<const Book>(std::move(file));
  const std::size_t count = book->tabs.size();
  std::vector<std::string> names;
  for (std::size_t k = 0; k < count && !wanted.empty(); ++k) {
    if (folded(book->tabs[k].name) == folded(wanted)) return std::make_shared<Worksheet>(book, k);
    names.push_back(shown(book->tabs[k].name));
  }
  for (std::size_t k = 0; k < count; ++k) {
    if (wanted == std::to_string(k + 1)) return std::make_shared<Worksheet>(book, k);
  }
  if (!wanted.empty()) {
    throw InputError(fmt::format("there is no sheet {}; the sheets are {}", shown(wanted),
                                 fmt::join(names, ", ")));
  }
  // A sheet of notes may hold a few numbers too.
  constexpr std::size_t kSurelyData = 10;
  std::shared_ptr<Worksheet> best;
  std::size_t most = 0;
  for (std::size_t k = 0; k < count && most < kSurelyData; ++k) {
    if (book->tabs[k].hidden) continue;
    auto sheet = std::make_shared<Worksheet>(book, k);
    const std::size_t numbers = numbers_on_top(*sheet);
    if (!best || numbers > most) best = sheet;
    most = std::max(most, numbers);
  }
  if (!best) best = std::make_shared<Worksheet>(book, 0);
  if (count > 1) {
    best->warnings.push_back(
        fmt::format("of {} sheets only {} is read and filled; --sheet picks another", count,
                    shown(best->tab.name)));
  }
  return best;
}

}  // namespace tenfill::table
