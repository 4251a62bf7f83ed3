#include "io/table/xlsx/xlsx_cells.hpp"

#include <fmt/format.h>

#include "table/numbers.hpp"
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

struct CellContent {
  explicit CellContent(pugi::xml_node node)
      : cell(node),
        type(node.attribute("t").value()),
        value(element(node, "v").child_value()),
        formula(element(node, "f")) {}

  [[nodiscard]] bool is_number() const { return !value.empty() && (type.empty() || type == "n"); }

  [[nodiscard]] const std::string* shared(const Book& book) const {
    if (type != "s" || value.empty()) return nullptr;
    const unsigned index = element(cell, "v").text().as_uint();
    if (index >= book.strings.size())
      throw InputError("the workbook is damaged: a cell's text is absent");
    return &book.strings[index];
  }

  /// Of a cell without a shared string; empty for an empty one.
  [[nodiscard]] std::string spelled(const Book& book) const {
    if (is_number()) return spelled_number(book, cell, trimmed(value));
    std::string text(value);
    // A formula is no gap if it was never calculated.
    if (!formula.empty() && value.empty() && type != "str") {
      text = fmt::format("={}", formula.child_value());
    } else if (type == "inlineStr") {
      text = string_item(element(cell, "is"));
    } else if (type == "b" && !value.empty()) {
      text = value == "0" ? "FALSE" : "TRUE";
    }
    return text.empty() ? text : in_quotes(text);
  }

  pugi::xml_node cell;
  std::string_view type;
  std::string_view value;
  pugi::xml_node formula;
};

}  // namespace

bool holds_number(pugi::xml_node cell) { return CellContent(cell).is_number(); }

SpelledRows::SpelledRows(const Book& book, pugi::xml_node parent) {
  for_each_numbered(parent, [&](pugi::xml_node row, std::size_t number) {
    for_each_numbered(row, [&](pugi::xml_node cell, std::size_t column) {
      const CellContent content(cell);
      // Other cells derive from a shared formula, and an array formula owns its whole range.
      const auto range = content.formula.empty()
                             ? std::nullopt
                             : CellRange::parse(content.formula.attribute("ref").value());
      if (range) {
        const bool shared = is_among(content.formula.attribute("t").value(), "shared");
        owned.push_back(shared ? CellRange{number, column, number, column} : *range);
      }
      if (content.is_number() && !habits.number_styles.contains(column))
        habits.number_styles[column] = cell.attribute("s").as_uint();
      if (content.type == "b") habits.booleans.insert(column);
      const std::string* shared = content.shared(book);
      const std::string own = shared == nullptr ? content.spelled(book) : "";
      if ((shared != nullptr ? *shared : own).empty()) return;
      cells.push_back({column, (text += own).size(), shared});
    });
    rows.push_back({number, cells.size()});
  });
}

std::string_view SpelledRows::own_text(std::size_t cell) const {
  const std::size_t start = cell > 0 ? cells[cell - 1].end : 0;
  return std::string_view(text).substr(start, cells[cell].end - start);
}

}  // namespace tenfill::table
