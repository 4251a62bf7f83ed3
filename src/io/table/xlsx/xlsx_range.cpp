#include "io/table/xlsx/xlsx_range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/table/xlsx/xlsx.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

std::optional<CellRange> parse_one_cell(std::string_view text) {
  std::size_t column = 0;
  std::size_t row = 0;
  if (text.starts_with('$')) text.remove_prefix(1);
  for (; !text.empty() && is_letter(text[0]) && column <= kMaxSheetColumns; text.remove_prefix(1))
    column = 26 * column + ((text[0] | 0x20) - 'a' + 1);
  if (text.starts_with('$')) text.remove_prefix(1);
  if (all_digits(text)) std::from_chars(text.data(), text.data() + text.size(), row);
  if (column == 0 || column > kMaxSheetColumns || row == 0 || row > kMaxSheetRows)
    return std::nullopt;
  return CellRange{row - 1, column - 1, row - 1, column - 1};
}

}  // namespace

std::string column_letters(std::size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) +
         static_cast<char>('A' + column % 26);
}

std::optional<CellRange> CellRange::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto first = parse_one_cell(text.substr(0, colon));
  const auto last = parse_one_cell(text.substr(colon + 1));
  if (!first || !last || first->top > last->top || first->left > last->left) return std::nullopt;
  return CellRange{first->top, first->left, last->top, last->left};
}

std::string CellRange::text() const {
  std::string first = column_letters(left) + std::to_string(top + 1);
  if (top == bottom && left == right) return first;
  return fmt::format("{}:{}{}", first, column_letters(right), bottom + 1);
}

void CellSet::add(const CellRange& range) {
  for (std::size_t column = range.left; column <= range.right; ++column)
    runs_[column][range.top] = range.bottom;
}

bool CellSet::contains(std::size_t row, std::size_t column) const {
  const auto runs = runs_.find(column);
  if (runs == runs_.end()) return false;
  const auto next = runs->second.upper_bound(row);
  return next != runs->second.begin() && row <= std::prev(next)->second;
}

bool refers_by_place(std::string_view formula) {
  int brackets = 0;
  std::size_t word = 0;
  for (std::size_t k = 0; k <= formula.size(); ++k) {
    const char next = k < formula.size() ? formula[k] : ' ';
    if (is_letter(next) || is_digit(next) || next == '$' || next == '_') continue;
    // LOG10( and Tab1[ only look like cells; 2:5 is a range of rows.
    const bool named = brackets > 0 || next == '(' || next == '[';
    if (!named && (next == ':' || parse_one_cell(formula.substr(word, k - word)))) return true;
    brackets += next == '[' ? 1 : next == ']' ? -1 : 0;
    word = k + 1;
  }
  return false;
}

}  // namespace tenfill::table
