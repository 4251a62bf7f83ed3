#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/table/sheet/sheet.hpp"
#include "table/numbers.hpp"

namespace tenfill::table {

/// Whether a row is a comment or a code fence, in a table of this width.
[[nodiscard]] bool is_comment(const Row& row, std::size_t width);

/// Where the table lies within its sheet. All that is outside [begin, end) passes through.
struct Layout {
  /// Whether a row is the header again, as in files that were joined.
  [[nodiscard]] bool repeats_header(const Sheet& sheet, const Row& row) const {
    const std::string_view line = sheet.text.substr(row.begin, row.end - row.begin);
    return !header_line.empty() && line.ends_with(header_line) &&
           (line.size() == header_line.size() || line.starts_with("\xEF\xBB\xBF"));
  }

  /// The offset of the row of names.
  std::optional<std::size_t> header{};
  /// Its text, unless a row of data could have the same.
  std::string header_line{};
  /// One for each column; empty where a column has none.
  std::vector<std::string> names{};
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Whether rows lie above the header.
  bool titled = false;
  /// About rows that were set aside and could have been meant as data.
  std::vector<std::string> warnings{};
};

struct LayoutHints {
  MissingCodes missing{};
  std::optional<bool> header{};
  /// A row that holds all these names is the header.
  std::vector<std::string> names{};
};

/// Tells titles, the header, units, data, totals and footnotes apart, from the sheet's two ends.
[[nodiscard]] Layout find_layout(const Sheet& sheet, const LayoutHints& hints);

/// The separator that splits the first rows most evenly and into the most numbers and dates.
/// `likely` wins a tie.
[[nodiscard]] char find_separator(const Sheet& sheet, const MissingCodes& missing, char likely);

}  // namespace tenfill::table
