#include "io/table/sheet/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "io/table/sheet/head.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

constexpr std::size_t kHeadRows = 200;

/// For each column: number or date where most of its cells are, else word or missing.
std::vector<Content> usual_kinds(const Head& head) {
  std::vector<Content> kinds(head.width, Content::missing);
  for (std::size_t column = 0; column < head.width; ++column) {
    const auto count = [&](Content kind) {
      return std::ranges::count(head.settled(), kind, [&](auto& row) { return row.kind(column); });
    };
    const auto numbers = count(Content::number);
    const auto dates = count(Content::date);
    const auto words = count(Content::word) + count(Content::clock);
    // In a short table the later rows may hold no number while an earlier one does.
    const bool any = std::ranges::any_of(head.rows, [&](auto& row) {
      return &row != head.rows.data() && row.kind(column) == Content::number;
    });
    if (words > 0) kinds[column] = Content::word;
    if (numbers >= words && (numbers > 0 || any)) kinds[column] = Content::number;
    if (dates > numbers && dates >= words) kinds[column] = Content::date;
  }
  return kinds;
}

/// How a row's cells agree with the columns of numbers and dates.
struct Agreement {
  Agreement(const SortedRow& row, const std::vector<Content>& kinds) {
    for (std::size_t column = 0; column < kinds.size(); ++column) {
      const Content kind = row.kind(column);
      if (kinds[column] != Content::number) labels += row.row.text(column).empty() ? 0 : 1;
      if (kinds[column] != Content::number && kinds[column] != Content::date) continue;
      if (kind == Content::missing) continue;
      ++(kind == kinds[column] ? data : names);
      names_a_date |= kinds[column] == Content::date && kind == Content::word;
    }
  }

  std::size_t data = 0;
  std::size_t names = 0;
  std::size_t labels = 0;
  bool names_a_date = false;
};

std::vector<double> plain_numbers(const Row& row, std::size_t from) {
  std::vector<double> numbers(row.fields.size() - std::min(from, row.fields.size()), NAN);
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    double value = 0;
    const std::string_view text = row.text(from + k);
    if (parse_plain(text, '.', value) || parse_plain(text, ',', value)) numbers[k] = value;
  }
  return numbers;
}

bool is_monotone(const std::vector<double>& numbers) {
  const auto always = [&](auto holds) {
    return std::ranges::adjacent_find(numbers, std::not_fn(holds)) == numbers.end();
  };
  return always(std::less()) || always(std::greater());
}

/// Whether the numbers of a row name the columns: 0, 1, 2 as pandas writes, years, wavelengths.
bool counts_columns(const Head& head, std::size_t at, const std::vector<Content>& kinds) {
  const SortedRow& top = head.rows[at];
  // Names of the rows' labels may come first.
  std::size_t first = top.kind(0) != Content::number ? 1 : 0;
  const bool corner = first > 0;
  while (corner && top.kind(first) == Content::word) ++first;
  const std::vector<double> names = plain_numbers(top.row, first);
  if (names.size() < 2 || at + 1 == head.rows.size() || !is_monotone(names)) return false;
  const auto [least, most] = std::minmax(names.front(), names.back());
  std::size_t within = 0, cells = 0, monotone = 0, fractions = 0, first_gaps = 0;
  for (const SortedRow& row : std::span(head.rows).subspan(at + 1)) {
    const std::vector<double> numbers = plain_numbers(row.row, first);
    monotone += is_monotone(numbers) ? 1 : 0;
    first_gaps += row.kind(0) == Content::missing ? 1 : 0;
    for (const double number : numbers) {
      cells += std::isnan(number) ? 0 : 1;
      within += number >= least && number <= most ? 1 : 0;
      fractions += number > std::floor(number) ? 1 : 0;
    }
  }
  const bool whole =
      std::ranges::all_of(names, [](double name) { return name == std::floor(name); });
  const bool unlike = whole && 2 * fractions > cells;
  const bool from_zero = whole && least == 0 && most == static_cast<double>(names.size() - 1);
  const bool years = whole && least >= 1800 && most <= 2200 && within == 0;
  if (!corner) return (from_zero && unlike) || (years && names.size() > 2);
  if (top.row.text(0).empty() && first_gaps == 0) {
    const bool counts_rows = head.rows[at + 1].row.text(0) == "0";
    if (kinds[0] != Content::number || (from_zero && counts_rows)) return true;
  }
  if (top.kind(0) != Content::word) return false;
  if (first > 1) return years;
  const bool alone = names.size() >= 5 && 4 * monotone < head.rows.size() - at;
  return years || alone || (unlike && names.size() > 2) || (whole && kinds[0] == Content::number);
}

bool holds_names(const Row& row, const std::vector<std::string>& names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    return std::ranges::any_of(row.fields, [wanted = folded(name)](std::string_view field) {
      return folded(unquoted(field)) == wanted;
    });
  });
}

/// The fullest row of names that lies above the data.
std::optional<std::size_t> find_header(const Head& head, const std::vector<Content>& kinds,
                                       const LayoutHints& hints) {
  if (hints.header == false) return std::nullopt;
  for (std::size_t at = 0; at < head.rows.size() && !hints.names.empty(); ++at) {
    if (holds_names(head.rows[at].row, hints.names)) return at;
  }
  const bool no_data = std::ranges::none_of(head.rows, &SortedRow::has_data);
  std::optional<std::size_t> best;
  std::size_t fullest = 0;
  std::size_t fullest_data = 0;
  for (std::size_t at = 0; at < head.rows.size() && at <= head.rows.size() * 3 / 4; ++at) {
    const SortedRow& row = head.rows[at];
    if (row.kinds.size() < std::max(head.width - 1, std::min<std::size_t>(head.width, 2))) continue;
    const std::size_t filled = std::min(row.row.filled(), head.width);
    const Agreement agrees(row, kinds);
    const bool first_full = fullest_data == 0 && fullest + 1 < head.width + (best ? 0 : 1);
    const bool names = agrees.names > agrees.data || (agrees.names_a_date && !best) ||
                       (no_data && hints.names.empty() && !best) ||
                       (first_full && (hints.header == true || counts_columns(head, at, kinds)));
    if (!names) {
      fullest_data = std::max(fullest_data, agrees.data > 0 ? filled : 0);
      if (fullest_data == head.width) break;
      continue;
    }
    const bool fits = row.kinds.size() == head.width;
    const bool better = !best || filled > fullest || (filled == fullest && row.below_blank) ||
                        (fits && head.rows[*best].kinds.size() > head.width);
    if (!better || (filled <= fullest_data && fullest_data > 0)) continue;
    best = at;
    fullest = filled;
  }
  return best;
}

bool is_units_row(const SortedRow& row, const std::vector<Content>& kinds) {
  const Agreement agrees(row, kinds);
  if (agrees.data > 0 || agrees.names == 0) return false;
  const bool has_labels = std::ranges::count(kinds, Content::number) < std::ssize(kinds);
  const bool bracketed = std::ranges::any_of(
      row.row.fields, [](std::string_view field) { return bare(field).find_first_of("[(") == 0; });
  return agrees.names > 1 || bracketed || (has_labels && agrees.labels == 0);
}

/// The names, which R's write.table gives for all columns but the first.
std::vector<std::string> names_in(const Row& header, const std::vector<Content>& kinds) {
  std::vector<std::string> names;
  if (header.fields.size() + 1 == kinds.size() && kinds.back() != Content::missing)
    names.emplace_back();
  for (const std::string_view field : header.fields) names.push_back(unquoted(field));
  while (!names.empty() && names.back().empty() &&
         (names.size() > kinds.size() || kinds[names.size() - 1] == Content::missing)) {
    names.pop_back();
  }
  std::size_t width = kinds.size();
  while (width > names.size() && kinds[width - 1] == Content::missing) --width;
  names.resize(std::max(names.size(), width));
  return names;
}

/// One cell above many columns, or a line that spaces split into too many words.
bool is_title(const SortedRow& row, std::size_t width, char separator) {
  if (separator == kBlanks) return row.kinds.size() > width;
  return width > 2 && row.row.filled() == 1 && row.kind(0) == Content::word;
}

/// The names in the last comment above the data, as in "# STN,YYYYMMDD,TG".
std::vector<std::string> commented_names(const Sheet& sheet, const Head& head) {
  RowReader reader(sheet, sheet.start, head.rows[0].row.begin);
  std::vector<std::string> names;
  for (Row row; reader.next(row);) {
    std::vector<std::string> words;
    for (std::string_view field : row.fields) {
      const bool first = field.data() == row.fields[0].data();
      if (first) field.remove_prefix(std::min(field.find_first_not_of('#'), field.size()));
      if (!first || sheet.separator != kBlanks || !field.empty()) words.push_back(unquoted(field));
    }
    if (std::ranges::any_of(words, std::not_fn(&std::string::empty))) names = std::move(words);
  }
  const auto is_name = [](const std::string& word) {
    return content_of(word, MissingCodes()) == Content::word && !word.ends_with(':');
  };
  if (head.width < 2 || names.size() != head.width || !std::ranges::all_of(names, is_name))
    names.clear();
  return names;
}

void find_top(const Sheet& sheet, const Head& head, const std::vector<Content>& kinds,
              const LayoutHints& hints, Layout& layout) {
  auto header = find_header(head, kinds, hints);
  std::size_t at = header ? *header + 1 : 0;
  if (header && is_title(head.rows[*header], head.width, sheet.separator)) header.reset();
  layout.begin = at > 0 ? head.rows[at - 1].next : sheet.start;
  if (header) {
    const Row& names = head.rows[*header].row;
    layout.header = names.begin;
    if (Agreement(head.rows[*header], kinds).names > 0)
      layout.header_line = sheet.text.substr(names.begin, names.end - names.begin);
    layout.names = names_in(names, kinds);
    layout.titled = *header > 0;
  } else {
    if (hints.header != false) layout.names = commented_names(sheet, head);
    layout.names.resize(head.width);
  }
  for (; at + 1 < head.rows.size(); ++at) {
    const SortedRow& row = head.rows[at];
    const bool title = row.count(Content::word) > 0 && row.kinds.size() != head.width;
    if (header ? !is_units_row(row, kinds) : !title) break;
    layout.begin = row.next;
    layout.warnings.push_back(fmt::format("{} is taken for {}, not for data",
                                          sheet.place(row.row.begin),
                                          header ? "units or more names" : "a title"));
  }
  // Empty rows below a title are spacing, not data.
  if (!header && at > 0 && at < head.rows.size()) layout.begin = head.rows[at].row.begin;
}

/// Whether a last row holds the means of those from `begin`, and `label` is no level of its column.
bool holds_means(const Sheet& sheet, std::size_t begin, const SortedRow& row, std::size_t label,
                 const MissingCodes& missing) {
  const std::vector<double> stated = plain_numbers(row.row, 0);
  std::vector<std::array<double, 3>> sums(stated.size());
  RowReader reader(sheet, begin, row.row.begin);
  for (Row above; reader.next(above);) {
    if (above.text(label) == row.row.text(label)) return false;
    const std::vector<double> numbers = plain_numbers(above, 0);
    for (std::size_t k = 0; k < std::min(numbers.size(), sums.size()); ++k) {
      if (std::isnan(numbers[k]) || missing.has_number(numbers[k])) continue;
      sums[k] = {sums[k][0] + 1, sums[k][1] + numbers[k], sums[k][2] + numbers[k] * numbers[k]};
    }
  }
  int votes = 0;
  for (std::size_t k = 0; k < stated.size(); ++k) {
    const auto [count, sum, squares] = sums[k];
    if (std::isnan(stated[k]) || count == 0) continue;
    const double mean = sum / count;
    const double spread = std::sqrt(std::max(squares / count - mean * mean, 0.0));
    // The row may have been worked out before some cells were lost, and then rounded.
    const double slack = std::max(0.1, 1 / std::sqrt(count)) * spread + 0.01 * std::abs(mean);
    votes += std::abs(stated[k] - mean) <= slack ? 1 : -1;
  }
  return votes > 0 || row.count(Content::number) == 0;
}

bool is_total_row(const Sheet& sheet, std::size_t begin, const SortedRow& row,
                  const std::vector<Content>& kinds, const MissingCodes& missing) {
  const std::size_t first = std::ranges::find(row.kinds, Content::word) - row.kinds.begin();
  std::string_view label = row.row.text(first);
  if (label.ends_with(':')) label.remove_suffix(1);
  if (row.count(Content::date) > 0) return false;
  if (is_among(label, "total|totals|grand total|sum|summe|gesamt|totale|totaal")) return true;
  return is_among(label, "mean|average") &&
         (first >= kinds.size() || kinds[first] != Content::word ||
          holds_means(sheet, begin, row, first, missing));
}

bool is_footnote(const SortedRow& row, const std::vector<Content>& kinds) {
  if (row.kind(0) != Content::word || kinds.size() < 2) return false;
  const bool prose = row.row.text(0).find_first_of(" :") != std::string_view::npos ||
                     row.row.text(0).ends_with('.');
  if (row.kinds.size() != kinds.size()) return !row.has_data() && (prose || row.below_blank);
  return row.row.filled() == 1 && (row.below_blank || (prose && kinds[0] != Content::word));
}

/// The line that ends where the one at `offset` starts.
std::size_t line_above(const Sheet& sheet, std::size_t offset, std::size_t first) {
  std::string_view text = sheet.text.substr(first, offset - first);
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.ends_with('\r')) text.remove_suffix(1);
  const std::size_t skipped = text.size() - std::min(text.size(), kMaxLineBytes + 2);
  return first + skipped + (text.substr(skipped).find_last_of("\r\n") + 1);
}

void find_bottom(const Sheet& sheet, const std::vector<Content>& kinds, const MissingCodes& missing,
                 Layout& layout) {
  // Where the table ends if its last rows of bare separators are wholly missing rows.
  std::size_t bare_end = 0;
  std::size_t bare_rows = 0;
  for (layout.end = sheet.text.size(); layout.end > layout.begin;) {
    const std::size_t begin = line_above(sheet, layout.end, layout.begin);
    const std::string_view line = sheet.text.substr(begin, layout.end - begin);
    if (line.size() > kMaxLineBytes || std::ranges::count(line, '"') % 2 != 0) break;
    Row last;
    RowReader(sheet, begin, layout.end).next(last);
    if (last.filled() == 0) {
      if (!trimmed(line.substr(0, last.end - begin)).empty() && bare_rows++ == 0)
        bare_end = layout.end;
    } else if (!is_comment(last, kinds.size())) {
      if (begin == layout.begin) break;
      SortedRow row(last, layout.end, missing);
      const std::size_t above = line_above(sheet, begin, layout.begin);
      row.below_blank = sheet.text.find_first_not_of(",;\t \r\n", above) >= begin;
      if (!is_total_row(sheet, layout.begin, row, kinds, missing) && !is_footnote(row, kinds))
        break;
      layout.warnings.push_back(
          fmt::format("the closing row {} is taken for a total or a note, not for data",
                      shown(trimmed(line.substr(0, last.end - begin)))));
      bare_rows = 2;
      bare_end = 0;
    }
    layout.end = begin;
  }
  // Spreadsheets pad with several such rows; a program writes one for a row of NaN.
  if (bare_end == 0) return;
  if (bare_rows == 1 || kinds.size() == 1) {
    layout.end = bare_end;
  } else if (std::ranges::count(kinds, Content::number) == std::ssize(kinds) && !sheet.typed) {
    layout.warnings.emplace_back(
        "the rows of bare separators at the end are not filled; NA in a row makes it data");
  }
}

}  // namespace

Layout find_layout(const Sheet& sheet, const LayoutHints& hints) {
  const Head head(sheet, sheet.separator, hints.missing, kHeadRows);
  if (head.rows.empty()) throw InputError("it is empty: there are no cells");
  const std::vector<Content> kinds = usual_kinds(head);
  Layout layout;
  find_top(sheet, head, kinds, hints, layout);
  find_bottom(sheet, kinds, hints.missing, layout);
  return layout;
}

}  // namespace tenfill::table
