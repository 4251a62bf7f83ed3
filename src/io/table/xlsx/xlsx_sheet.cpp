#include "io/table/xlsx/xlsx_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/memory.hpp"
#include "core/wording.hpp"
#include "io/table/sheet/head.hpp"
#include "io/table/xlsx/xlsx.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

std::string spelled_number(const Book& book, pugi::xml_node cell, std::string_view digits) {
  constexpr double kLastSerial = 2958466;
  double number = 0;
  if (!parse_plain(digits, '.', number)) return in_quotes(digits);
  const Shown shown = book.shown_as(cell);
  if (shown == Shown::number || !(number >= 0 && number < kLastSerial)) {
    return all_digits(digits) ? std::string(digits) : fmt::to_string(number);
  }
  const std::string text = iso_text({from_serial(number, book.epoch)}, shown != Shown::date);
  return shown == Shown::clock && number < 1 ? text.substr(text.find(' ') + 1) : text;
}

/// Empty for an empty cell.
std::string spelled_cell(const Book& book, pugi::xml_node cell) {
  const std::string_view type = cell.attribute("t").value();
  const std::string_view value = element(cell, "v").child_value();
  const pugi::xml_node formula = element(cell, "f");
  std::string text(value);
  // A formula is no gap if it was never calculated.
  if (!formula.empty() && value.empty() && type != "str") {
    text = fmt::format("={}", formula.child_value());
  } else if (type == "inlineStr") {
    text = string_item(element(cell, "is"));
  } else if (value.empty()) {
    return "";
  } else if (type == "s") {
    const unsigned index = element(cell, "v").text().as_uint();
    if (index >= book.strings.size())
      throw InputError("the workbook is damaged: a cell's text is absent");
    text = book.strings[index];
  } else if (type == "b") {
    text = value == "0" ? "FALSE" : "TRUE";
  } else if (type.empty() || type == "n") {
    return spelled_number(book, cell, trimmed(value));
  }
  return text.empty() ? text : in_quotes(text);
}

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
  pugi::xml_document document;
  book->load(tab.part, document);
  const pugi::xml_node rows = element(document.document_element(), "sheetData");
  std::size_t last_column = 0;
  double bytes = 0;
  double row_count = 0;
  std::vector<CellRange> arrays;
  for_each_numbered(rows, [&](pugi::xml_node row, std::size_t number) {
    ++row_count;
    for_each_numbered(row, [&](pugi::xml_node cell, std::size_t column) {
      // Other cells derive from a shared formula, and an array formula owns its whole range.
      const pugi::xml_node formula = element(cell, "f");
      if (const auto range = CellRange::parse(formula.attribute("ref").value())) {
        const bool shared = is_among(formula.attribute("t").value(), "shared");
        arrays.push_back(shared ? CellRange{number, column, number, column} : *range);
      }
      const std::string_view digits = element(cell, "v").child_value();
      const bool number_cell = !digits.empty() && cell.attribute("t").empty();
      const std::size_t size = number_cell ? digits.size() : spelled_cell(*book, cell).size();
      if (size == 0) return;
      bytes += static_cast<double>(size);
      first_column = std::min(first_column, column);
      last_column = std::max(last_column, column);
    });
  });
  first_column = std::min(first_column, last_column);
  require_memory(2 * (bytes + row_count * static_cast<double>(last_column - first_column + 1)),
                 "the sheet");
  const auto lock = [&](CellRange range) {
    range.right = std::min(range.right, last_column);
    if (range.top <= range.bottom) locked.add(range);
  };
  std::ranges::for_each(arrays, lock);
  std::vector<CellRange> merged;
  for (const pugi::xml_node entry : element(document.document_element(), "mergeCells")) {
    const auto range = CellRange::parse(entry.attribute("ref").value());
    if (!range) continue;
    merged.push_back(*range);
    lock({range->top + 1, range->left, range->bottom, range->left});
    lock({range->top, range->left + 1, range->bottom, range->right});
  }
  spell(rows, merged, last_column);
  text = spelled_;
  typed = true;
}

void Worksheet::spell(pugi::xml_node rows, const std::vector<CellRange>& merged,
                      std::size_t last_column) {
  // What is merged down a column holds for each of its rows, as a reader would take it.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> bottoms;
  for (const CellRange& range : merged) bottoms[{range.top, range.left}] = range.bottom;
  std::vector<std::string> fields(last_column - first_column + 1);
  std::vector<std::size_t> held_until(fields.size());
  const MissingCodes missing;
  std::vector<std::string> unwritable;
  for_each_numbered(rows, [&](pugi::xml_node row, std::size_t number) {
    for (; row_offsets_.size() < number; spelled_ += '\n') row_offsets_.push_back(spelled_.size());
    row_offsets_.push_back(spelled_.size());
    for (std::size_t k = 0; k < fields.size(); ++k) {
      if (held_until[k] < number) fields[k].clear();
    }
    for_each_numbered(row, [&](pugi::xml_node cell, std::size_t column) {
      std::string field = spelled_cell(*book, cell);
      if (field.empty()) return;
      fields[column - first_column] = std::move(field);
      if (const auto bottom = bottoms.find({number, column}); bottom != bottoms.end())
        held_until[column - first_column] = bottom->second;
    });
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
  });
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
