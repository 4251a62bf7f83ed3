#include "table/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "core/wording.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {

FrameColumn FrameColumn::of_numbers(std::string name, Values numbers) {
  return {.name = std::move(name), .numbers = {std::move(numbers)}};
}

FrameColumn FrameColumn::of_labels(std::string name, std::vector<Index> codes,
                                   std::vector<std::string> labels) {
  return {.name = std::move(name),
          .type = Type::labels,
          .codes = std::move(codes),
          .labels = std::move(labels)};
}

FrameColumn FrameColumn::of_times(std::string name, std::vector<Moment> times) {
  std::vector<Index> codes(times.size());
  for (Index row = 0; row < codes.size(); ++row)
    codes[row] = times[row].local == kNoTime ? kUnseen : row;
  return {.name = std::move(name),
          .type = Type::times,
          .codes = std::move(codes),
          .times = std::move(times)};
}

FrameColumn FrameColumn::of_labelled(std::string name, Values numbers,
                                     const std::map<double, std::string>& labels) {
  std::vector<double> keys;
  std::vector<std::string> texts;
  for (const auto& [key, text] : labels) {
    keys.push_back(key);
    texts.push_back(text);
  }
  std::vector<Index> codes(numbers.size(), kUnseen);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (std::isnan(numbers[row])) continue;
    const auto key = std::ranges::lower_bound(keys, numbers[row]);
    if (key == keys.end() || *key != numbers[row])
      return of_numbers(std::move(name), std::move(numbers));
    codes[row] = static_cast<Index>(key - keys.begin());
  }
  FrameColumn column = of_labels(std::move(name), std::move(codes), std::move(texts));
  column.declared = true;
  return column;
}

bool FrameColumn::is_gap(std::size_t row) const {
  return type == Type::numbers ? std::isnan(numbers[row]) : codes[row] == kUnseen;
}

void FrameColumn::release() {
  numbers.block = Values();
  codes = std::vector<Index>();
  labels = std::vector<std::string>();
  times = std::vector<Moment>();
}

std::optional<std::size_t> Frame::find(std::string_view name) const {
  name = trimmed(name);
  auto found = std::ranges::find(columns, name, &FrameColumn::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, folded(name),
                              [](const FrameColumn& one) { return folded(trimmed(one.name)); });
  }
  if (found != columns.end() && !name.empty()) return found - columns.begin();
  const bool made_up = name.starts_with("column");
  if (made_up) name.remove_prefix(6);
  std::size_t position = 0;
  if (all_digits(name)) std::from_chars(name.data(), name.data() + name.size(), position);
  if (position < 1 || position > columns.size()) return std::nullopt;
  if (made_up && has_names() && !columns[position - 1].name.empty()) return std::nullopt;
  return position - 1;
}

std::size_t Frame::require(std::string_view name, std::string_view flag) const {
  if (const auto column = find(name)) return *column;
  std::vector<std::string> names;
  for (const FrameColumn& column : columns) {
    if (!column.name.empty()) names.push_back(shown(column.name));
  }
  throw InputError(fmt::format(
      "{} names the column {}, which is not there; give a position from 1 to {}{}{}", flag,
      shown(name), columns.size(), names.empty() ? "" : ", or one of ", first_few(names, 12)));
}

std::string Frame::name(std::size_t column) const {
  return columns[column].name.empty() ? fmt::format("column{}", column + 1) : columns[column].name;
}

std::string Frame::where(std::size_t row) const {
  return place ? place(row) : fmt::format("row {}", row);
}

bool Frame::has_names() const {
  return std::ranges::any_of(columns, [](const FrameColumn& one) { return !one.name.empty(); });
}

bool Frame::is_row_names(std::size_t column) const {
  // One gap is the row 0 under --missing 0.
  return column == 0 && columns.size() > 1 && columns[0].name.empty() && !columns[1].name.empty() &&
         columns[0].content == Content::number && count_gaps(0) <= (rows > 2 ? 1 : 0);
}

bool Frame::is_whole(std::size_t column, bool or_gap) const {
  return all_numbers(column, [or_gap](double number) {
    return number == std::floor(number) || (or_gap && std::isnan(number));
  });
}

std::pair<double, double> Frame::range(std::size_t column) const {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  (void)all_numbers(column, [&](double number) {
    least = std::min(least, number);
    most = std::max(most, number);
    return true;
  });
  return {least, most};
}

std::size_t Frame::count_gaps(std::size_t column) const {
  std::size_t gaps = std::ranges::count(columns[column].codes, kUnseen);
  (void)all_numbers(column, [&](double number) {
    gaps += std::isnan(number) ? 1 : 0;
    return true;
  });
  return gaps;
}

void Frame::fail(std::size_t row, std::size_t column, std::string_view cause) const {
  const std::string& name = columns[column].name;
  throw InputError(fmt::format("{}, column {}: {}", where(row),
                               name.empty() ? std::to_string(column + 1) : shown(name), cause));
}

}  // namespace tenfill::table
