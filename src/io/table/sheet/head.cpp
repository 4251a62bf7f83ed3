#include "io/table/sheet/head.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "table/words.hpp"

namespace tenfill::table {

bool is_comment(const Row& row, std::size_t width) {
  const std::string_view first = row.fields[0];
  if (!first.starts_with('#')) return first.starts_with("```");
  const std::string_view line(first.begin(), row.fields.back().end());
  if (line == "#" || line.starts_with("# ") || line.starts_with("##")) return true;
  return width > 1 && row.fields.size() < width && !is_among(first, "#n/a");
}

SortedRow::SortedRow(Row typed, std::size_t next_row, const MissingCodes& missing)
    : row(std::move(typed)), next(next_row) {
  for (const std::string_view field : row.fields) kinds.push_back(content_of(bare(field), missing));
}

std::size_t SortedRow::count(Content wanted) const { return std::ranges::count(kinds, wanted); }

Head::Head(const Sheet& sheet, char separator, const MissingCodes& missing, std::size_t most_rows) {
  constexpr std::size_t kFewestRows = 8;
  const std::size_t most_cells = 100 * most_rows;
  RowReader reader(sheet, sheet.start, sheet.text.size(), separator);
  std::size_t cells = 0;
  bool blank = false;
  for (Row row; rows.size() < most_rows && reader.next(row);) {
    const bool below_blank = std::exchange(blank, row.filled() == 0);
    if (blank || is_comment(row, 0)) continue;
    rows.emplace_back(row, reader.offset(), missing).below_blank = below_blank;
    cells += row.fields.size();
    if (cells > most_cells && rows.size() >= kFewestRows) break;
  }
  std::map<std::size_t, std::size_t> cells_by_width;
  for (const SortedRow& one : rows.size() > kFewestRows ? settled() : rows) {
    // A title's words, split at its spaces, must not outvote a few short rows of data.
    const std::size_t size = one.kinds.size();
    cells_by_width[size] += one.has_data() || separator != kBlanks ? size : 1;
  }
  std::size_t most = 0;
  for (const auto& [size, count] : cells_by_width) {
    if (count < most) continue;
    most = count;
    width = size;
  }
}

std::span<const SortedRow> Head::settled() const {
  return std::span(rows).subspan(rows.size() / 2);
}

}  // namespace tenfill::table
