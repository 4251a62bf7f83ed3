#include <algorithm>
#include <exception>

#include "io/table/sheet/head.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

constexpr std::size_t kSniffedRows = 60;

/// Whether a row was split between two quotes that belong together.
bool cuts_quotes(const Row& row) {
  return std::ranges::any_of(
      row.fields, [](std::string_view field) { return std::ranges::count(field, '"') % 2 != 0; });
}

/// The share of whole rows with the usual width, plus the share of cells that are numbers or dates.
double separator_score(const Head& head) {
  double even = 0;
  double clean = 0;
  double cells = 0;
  for (const SortedRow& row : head.settled()) {
    even += row.kinds.size() == head.width && !cuts_quotes(row.row) ? 1 : 0;
    clean += static_cast<double>(row.kinds.size() - row.count(Content::word));
    cells += static_cast<double>(row.kinds.size());
  }
  return cells == 0 ? 0 : even / static_cast<double>(head.settled().size()) + clean / cells;
}

/// Whether a row of names at the top has the usual width. A sign that only stands within the cells,
/// as between the answers "1;4;5", does not split the header.
bool splits_a_header(const Head& head) {
  for (const SortedRow& row : std::span(head.rows).first(head.rows.size() / 2)) {
    if (row.kinds.size() != head.width) continue;
    return row.count(Content::word) == head.width && !cuts_quotes(row.row);
  }
  return false;
}

/// Whether a table that commas seem to split is one named column with decimal commas.
bool is_one_named_column(const Head& whole_lines) {
  const auto& rows = whole_lines.rows;
  if (rows.size() < 2 || rows[0].kind(0) != Content::word || rows[1].below_blank) return false;
  return rows[0].row.fields[0].find_first_of(",;\t") == std::string_view::npos &&
         std::none_of(rows.begin() + 1, rows.end(),
                      [](const SortedRow& row) { return row.kind(0) == Content::word; });
}

}  // namespace

char find_separator(const Sheet& sheet, const MissingCodes& missing, char likely) {
  constexpr std::size_t kSniffedBytes = 1 << 20;
  const std::string_view start = sheet.text.substr(sheet.start, kSniffedBytes);
  for (const std::string_view hint : {"sep=", "\"sep="}) {
    const std::string_view rest = start.substr(std::min(hint.size(), start.size()));
    if (start.starts_with(hint) && rest.find_first_of(",;\t|") == 0) return rest[0];
  }
  char best = kOneColumn;
  double best_score = 0;
  std::exception_ptr failure;
  for (const char separator : {'\t', ';', kDoubleColon, '|', ',', kBlanks}) {
    if (start.find(separator_text(separator)) == std::string_view::npos) continue;
    try {
      const Head head(sheet, separator, missing, kSniffedRows);
      // Spaces also stand within names and timestamps, so they must win clearly.
      // A tab is seldom within a field, so its extension all but settles it.
      const double favour = likely == '\t' ? 0.9 : 0.01;
      const double bias = separator == kBlanks ? -0.3 : separator == likely ? favour : 0;
      const double named = separator != kBlanks && splits_a_header(head) ? 0.8 : 0;
      const double score = head.width > 1 ? separator_score(head) + named + bias : 0;
      if (score <= best_score) continue;
      best = separator;
      best_score = score;
    } catch (const InputError&) {
      // A wrong separator can open a quote, but spaces must not hide the fault of a right one.
      if (separator != kBlanks && !failure) failure = std::current_exception();
    }
  }
  if (failure && (best == kOneColumn || best == kBlanks)) std::rethrow_exception(failure);
  if (best != ',' && best != kBlanks) return best;
  const Head lines(sheet, kOneColumn, missing, kSniffedRows);
  return is_one_named_column(lines) ? kOneColumn : best;
}

}  // namespace tenfill::table
