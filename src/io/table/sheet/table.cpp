#include "io/table/sheet/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/wording.hpp"
#include "table/typing.hpp"
#include "table/words.hpp"

namespace tenfill::table {

Table::Table(std::shared_ptr<const Sheet> source, Layout found, const ReadOptions& options,
             bool every_row)
    : sheet(std::move(source)),
      layout(std::move(found)),
      missing(options.missing),
      non_negative_for_(options.non_negative_for) {
  survey(*this, options.decimal, every_row);
  for (const Column& column : columns) {
    quick_.push_back({sheet->typed ? '.' : column.style.mark, !column.style.suffix.ends_with('%')});
  }
}

NumberStyle Table::written_style(std::size_t column) const {
  if (column >= columns.size()) return {.mark = sheet->typed ? '.' : columns.back().style.mark};
  const NumberStyle& style = columns[column].style;
  return sheet->typed ? NumberStyle{'.',          "",          "",        0, style.most_decimals,
                                    style.spread, style.least, style.most}
                      : style;
}

Edit Table::fill(std::size_t column, double value) const {
  std::string text = written_style(column).fill(value);
  // In a file of one column too, other programs split at a comma between thousands.
  const bool grouped = sheet->separator == kOneColumn && columns[column].style.mark == '.' &&
                       text.find(',') != std::string::npos;
  return {column, std::move(text), true, columns[column].quoted || grouped};
}

Edit Table::prediction(std::size_t column, double value) const {
  return {column, std::isnan(value) ? "" : written_style(column).prediction(value), true};
}

char Table::mark_of(std::string_view field, std::size_t column) const {
  return sheet->typed && !field.starts_with('"') ? '.' : columns[column].style.mark;
}

void Table::fail(std::size_t offset, std::size_t column, std::string_view cause) const {
  const std::string& name = columns[column].name;
  throw InputError(fmt::format("{}, column {}: {}", sheet->place(offset),
                               name.empty() ? std::to_string(column + 1) : shown(name), cause));
}

std::optional<double> Table::typed_number(const Row& row, std::size_t column) const {
  const std::string_view text = row.text(column);
  const auto numeral = parse_numeral(text, mark_of(row.fields[column], column));
  if (numeral && (std::isnan(numeral->value) || missing.has_number(numeral->value) ||
                  columns[column].style.has_unit_of(*numeral))) {
    return numeral->value;
  }
  if (missing.has_word(text)) return NAN;
  const bool point = columns[column].style.mark == '.';
  if (numeral || !parse_numeral(text, point ? ',' : '.')) return std::nullopt;
  if (!exhaustive) throw Misfit(shown(text));
  fail(row.begin, column,
       fmt::format("{} is not a number with a decimal {}, as the others are", shown(text),
                   point ? "point" : "comma"));
}

double Table::number(const Row& row, std::size_t column) const {
  const std::optional<double> value = raw_number(row, column);
  if (!value) fail(row.begin, column, not_a_number(row.text(column)));
  if (missing.has_number(*value)) return NAN;
  if (const auto fault = number_fault(*value, non_negative_for_)) fail(row.begin, column, *fault);
  return *value;
}

std::vector<std::string> Table::warnings() const {
  std::vector<std::string> all = sheet->warnings;
  all.insert(all.end(), layout.warnings.begin(), layout.warnings.end());
  return all;
}

std::string Table::describe() const {
  const bool comma = std::ranges::any_of(columns, [](const Column& column) {
    return column.kind == Content::number && column.style.mark == ',';
  });
  return fmt::format(
      "{}{}, {}{}", sheet->describe(), comma ? " with decimal commas" : "",
      layout.header ? "with a header in " + sheet->place(*layout.header) : "without a header",
      layout.titled ? "; the rows above it pass through" : "");
}

bool BodyReader::next(Row& row) {
  const std::size_t width = table_.columns.size();
  const std::size_t key = keys_.empty() ? 0 : keys_[0];
  const auto starts_plainly = [](std::string_view field) {
    return !field.empty() && (is_digit(field[0]) || is_letter(field[0]));
  };
  while (rows_.next(row)) {
    if (table_.layout.repeats_header(*table_.sheet, row)) continue;
    if (row.fields.size() == width && starts_plainly(row.fields[0]) &&
        starts_plainly(row.fields[key])) {
      return true;
    }
    if (is_comment(row, width) || is_padding(row)) continue;
    check_width(row);
    return true;
  }
  return false;
}

bool BodyReader::is_padding(const Row& row) const {
  if (keys_.empty()) {
    const auto& columns = table_.columns;
    // Among numbers alone an empty row may be a step of a series; among records it parts them.
    const bool records =
        columns.size() > 1 && std::ranges::count(columns, Content::word, &Column::kind) > 0;
    return row.filled() == 0 && (records || row.fields.size() < columns.size());
  }
  return std::ranges::any_of(keys_, [&](std::size_t key) { return row.text(key).empty(); }) &&
         std::ranges::all_of(row.fields,
                             [&](auto field) { return table_.missing.has_word(bare(field)); });
}

void BodyReader::check_width(const Row& row) const {
  const std::size_t width = table_.columns.size();
  std::size_t size = row.fields.size();
  while (size > width && row.text(size - 1).empty()) --size;
  if (size == width) return;
  table_.sheet->fail(row.begin,
                     fmt::format("the row is too {}: it has {}, and the table {}",
                                 size < width ? "short" : "long", counted(size, "field"), width));
}

}  // namespace tenfill::table
