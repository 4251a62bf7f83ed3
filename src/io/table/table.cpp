#include "io/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/wording.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

bool same_units(const Numeral& numeral, const NumberStyle& style) {
  if (numeral.prefix.empty() && numeral.suffix.empty()) return !style.suffix.ends_with('%');
  return trimmed(numeral.prefix) == trimmed(style.prefix) &&
         trimmed(numeral.suffix) == trimmed(style.suffix);
}

/// The last word of "sensor_id", "Sensor ID" or "sensorId".
std::string_view last_word(std::string_view name) {
  std::size_t at = name.size();
  const auto lower = [&](std::size_t k) { return name[k] >= 'a'; };
  while (at > 0 && is_letter(name[at - 1])) {
    --at;
    if (at > 0 && !lower(at) && lower(at - 1)) break;
  }
  return name.substr(at);
}

}  // namespace

bool Column::named_as_id() const {
  return is_among(last_word(name), "id") ||
         (name.starts_with("axis") && all_digits(name.substr(4))) ||
         is_among(name, "index|idx|#|row|user|item|userid|itemid|movieid|unnamed: 0");
}

bool Column::named_as_time() const {
  constexpr std::string_view kNames =
      "t|time|date|datetime|timestamp|ts|epoch|unixtime|year|month|week|day|step|datum|zeit|jahr";
  const std::string_view first = std::string_view(name).substr(0, name.find_first_of(" _([/"));
  return is_among(first, kNames) || is_among(last_word(name), "date|timestamp|datetime");
}

Table::Table(std::shared_ptr<const Sheet> source, Layout found, const ReadOptions& options,
             bool every_row)
    : sheet(std::move(source)),
      layout(std::move(found)),
      missing(options.missing),
      non_negative_for_(options.non_negative_for),
      least_allowed_(non_negative_for_.empty() ? -HUGE_VAL : 0) {
  survey(*this, options.decimal, every_row);
  for (const Column& column : columns) {
    quick_.push_back({sheet->typed ? '.' : column.style.mark, !column.style.suffix.ends_with('%')});
  }
}

std::optional<std::size_t> Table::find(std::string_view name) const {
  name = trimmed(name);
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, folded(name), [](auto& one) { return folded(one.name); });
  }
  if (found != columns.end() && !name.empty()) return found - columns.begin();
  if (name.starts_with("column") && !layout.header) name.remove_prefix(6);
  std::size_t position = 0;
  if (all_digits(name)) std::from_chars(name.data(), name.data() + name.size(), position);
  if (position >= 1 && position <= columns.size()) return position - 1;
  return std::nullopt;
}

std::size_t Table::require(std::string_view wanted, std::string_view flag) const {
  if (const auto column = find(wanted)) return *column;
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (!column.name.empty()) names.push_back(shown(column.name));
  }
  throw InputError(fmt::format(
      "{} names the column {}, which is not there; give a position from 1 to {}{}{}", flag,
      shown(wanted), columns.size(), names.empty() ? "" : ", or one of ", first_few(names, 12)));
}

std::string Table::name(std::size_t column) const {
  return columns[column].name.empty() ? fmt::format("column{}", column + 1) : columns[column].name;
}

NumberStyle Table::written_style(std::size_t column) const {
  if (column >= columns.size()) return {.mark = sheet->typed ? '.' : columns.back().style.mark};
  const NumberStyle& style = columns[column].style;
  return sheet->typed ? NumberStyle{'.', "", "", 0, style.most_decimals, style.spread} : style;
}

Edit Table::fill(std::size_t column, double value) const {
  return {column, written_style(column).fill(value), true, columns[column].quoted};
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

double Table::typed_number(const Row& row, std::size_t column) const {
  const std::string_view text = row.text(column);
  if (missing.has_word(text)) return NAN;
  const auto numeral = parse_numeral(text, mark_of(row.fields[column], column));
  if (!numeral) refuse_word(row, column);
  if (std::isnan(numeral->value) || missing.has_number(numeral->value)) return NAN;
  if (!same_units(*numeral, columns[column].style)) {
    fail(row.begin, column, shown(text) + " is not in the unit of the column's first number");
  }
  if (std::isinf(numeral->value)) {
    fail(row.begin, column,
         fmt::format("{} is infinite; if it marks a gap, add --missing {}", shown(text),
                     shown(text)));
  }
  if (numeral->value < least_allowed_) {
    fail(row.begin, column,
         fmt::format("{} is negative, and {} takes no negative values", text, non_negative_for_));
  }
  return numeral->value;
}

void Table::refuse_word(const Row& row, std::size_t column) const {
  const std::string_view text = row.text(column);
  const bool point = columns[column].style.mark == '.';
  const bool other_mark = parse_numeral(text, point ? ',' : '.').has_value();
  if (!exhaustive && (other_mark || columns[column].numbers < 2)) throw Misfit(shown(text));
  if (other_mark) {
    fail(row.begin, column,
         fmt::format("{} is not a number with a decimal {}, as the others are", shown(text),
                     point ? "point" : "comma"));
  }
  fail(row.begin, column,
       fmt::format("{} is not a number; correct it, or add --missing {} if it marks a gap",
                   shown(text), shown(text)));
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
  if (keys_.empty()) return row.fields.size() < table_.columns.size() && row.filled() == 0;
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
