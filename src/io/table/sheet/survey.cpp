#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/memory.hpp"
#include "io/table/sheet/table.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

constexpr std::size_t kSurveyedCells = 20'000;
constexpr std::size_t kProbes = 64;
/// In a wider table, the spellings of each column's values would outweigh its cells.
constexpr std::size_t kWidestSpelled = 4096;

/// What one column's cells have shown so far.
struct ContentCount {
  void add(const Table& table, std::string_view field, std::size_t offset) {
    const std::string_view text = bare(field);
    const Content kind = content_of(text, table.missing);
    ++counts[static_cast<int>(kind)];
    if (kind == Content::word && first_word.empty()) first_word = text;
    one_word = one_word && (kind != Content::word || text == first_word);
    blank = blank && text.empty();
    na = na || text == "NA";
    if (kind != Content::number) return;
    quoted = quoted && trimmed(field).starts_with('"');
    hundreds = hundreds || (text.size() == 3 && all_digits(text));
    const bool plain = (table.sheet->typed && !field.starts_with('"')) ||
                       text.find_first_of(".,") == std::string_view::npos;
    const auto by_point = parse_numeral(text, '.');
    const auto by_comma = plain ? by_point : parse_numeral(text, ',');
    for (auto [numeral, reading] : {std::pair(by_point, &point), std::pair(by_comma, &comma)}) {
      const bool real = numeral && std::isfinite(numeral->value);
      if (!real || table.missing.has_number(numeral->value)) continue;
      reading->add(*numeral, table.columns.size() <= kWidestSpelled ? text : "");
    }
    limits = limits || (!by_point && !by_comma);
    point_votes += by_point && !by_comma ? 1 : 0;
    point_votes -= by_comma && !by_point ? 1 : 0;
    if (plain || !by_point || !by_comma || !open.empty()) return;
    open = text;
    open_offset = offset;
  }

  [[nodiscard]] std::size_t count(Content kind) const { return counts[static_cast<int>(kind)]; }

  /// A column with a few words among numbers is one of numbers, so that they are refused.
  [[nodiscard]] Content kind() const {
    const std::size_t numbers = count(Content::number);
    const std::size_t words = count(Content::word);
    for (const Content time : {Content::date, Content::clock}) {
      if (count(time) > numbers && count(time) >= words) return time;
    }
    if (numbers > 0 && (numbers >= words || (one_word && numbers > 1))) return Content::number;
    return words > 0 ? Content::word : Content::missing;
  }

  std::size_t counts[5] = {};
  StyleTally point, comma;
  /// Numbers that only a decimal point explains, less those that only a decimal comma does.
  long point_votes = 0;
  /// The first number that reads both ways, such as 1,234.
  std::string_view open;
  std::size_t open_offset = 0;
  std::string_view first_word;
  bool one_word = true, quoted = true, hundreds = false, blank = true, limits = false, na = false;
};

/// Calls `look` on the surveyed rows, and says whether those were all.
bool sample_rows(const Table& table, bool every_row, const std::function<void(const Row&)>& look) {
  const std::size_t width = table.columns.size();
  const std::size_t end = table.layout.end;
  const auto take = [&](std::size_t from, std::size_t rows) {
    RowReader reader(*table.sheet, from, end);
    for (Row row; rows > 0 && reader.next(row); --rows) {
      const auto absent = [&](std::string_view field) {
        return table.missing.has_word(bare(field));
      };
      // A row of nothing but gaps, such as one of units, says nothing of a key.
      const bool padding = row.text(0).empty() && std::ranges::all_of(row.fields, absent);
      const bool aside =
          padding || is_comment(row, width) || table.layout.repeats_header(*table.sheet, row);
      if (row.fields.size() >= width && !aside) look(row);
    }
    return reader.offset();
  };
  const std::size_t first_rows = std::max<std::size_t>(kSurveyedCells / width, 8);
  std::size_t at = take(table.layout.begin, every_row ? SIZE_MAX : first_rows);
  if (at >= end) return true;
  const std::size_t probes = std::min(kProbes, 4 * first_rows);
  const std::size_t stride = (end - at) / probes;
  for (std::size_t probe = 0, from = at; probe < probes; ++probe, from += stride) {
    try {
      at = take(std::max(at, table.sheet->line_from(from)), first_rows / kProbes + 1);
    } catch (const InputError&) {
      continue;  // The probe began within quotes. A true fault is met when the rows are read.
    }
  }
  return false;
}

char decimal_mark(const Table& table, std::size_t column, const ContentCount& tally,
                  long table_votes) {
  const long votes = tally.point_votes != 0 ? tally.point_votes : table_votes;
  if (votes != 0 || tally.open.empty()) return votes < 0 ? ',' : '.';
  // All marks in the table are followed by three digits. Beside 987, 1.234 may be a thousand.
  const char separator = table.sheet->typed ? '\t' : table.sheet->separator;
  const bool comma = tally.open.find(',') != std::string_view::npos;
  if (separator == ',' || (!comma && (separator != ';' || !tally.hundreds))) return '.';
  if (comma && separator == ';' && !tally.hundreds) return ',';
  if (tally.kind() != Content::number) return '.';
  if (!table.exhaustive) throw Misfit(shown(tally.open));
  table.fail(
      tally.open_offset, column,
      fmt::format("{} may have decimals or thousands; add --decimal point or --decimal comma",
                  shown(tally.open)));
}

void conclude(Column& column, const ContentCount& tally, char mark) {
  const StyleTally& reading = mark == '.' ? tally.point : tally.comma;
  column.kind = tally.kind();
  column.numbers = tally.count(Content::number);
  column.gaps = tally.count(Content::missing) + column.numbers - reading.count();
  for (const std::size_t count : tally.counts) column.cells += count;
  column.plain = !tally.limits && column.cells == column.numbers + tally.count(Content::missing);
  column.whole = reading.whole();
  column.blank = tally.blank;
  column.quoted = tally.quoted && column.numbers > 0;
  column.style = reading.style(mark);
}

}  // namespace

void survey(Table& table, std::optional<char> decimal, bool every_row) {
  const std::size_t width = table.layout.names.size();
  if (width == 0) throw InputError("it is empty: there are no cells");
  require_memory(static_cast<double>(width) * (sizeof(ContentCount) + sizeof(Column)),
                 fmt::format("a table of {} columns", width));
  table.columns.resize(width);
  for (std::size_t k = 0; k < width; ++k) table.columns[k].name = table.layout.names[k];
  std::vector<ContentCount> tallies(width);
  table.exhaustive = sample_rows(table, every_row, [&](const Row& row) {
    for (std::size_t k = 0; k < width; ++k) tallies[k].add(table, row.fields[k], row.begin);
  });
  long votes = 0;
  table.writes_na = std::ranges::any_of(tallies, [](const ContentCount& tally) {
    return tally.na && tally.kind() == Content::number;
  });
  for (const ContentCount& tally : tallies)
    votes += tally.kind() == Content::number ? tally.point_votes : 0;
  for (std::size_t k = 0; k < width; ++k) {
    conclude(table.columns[k], tallies[k],
             decimal ? *decimal : decimal_mark(table, k, tallies[k], votes));
  }
}

}  // namespace tenfill::table
