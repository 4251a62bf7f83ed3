#include "table/grid/blank_keys.hpp"

#include <algorithm>

#include "table/dittos.hpp"
#include "table/grid/placing.hpp"
#include "table/names.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

enum class Blanks { no_key, dittos, few };

/// A column with more blanks is one to fill. Numbers are the likelier to be that.
Blanks blanks_of(const Frame& frame, std::size_t k, const Wish& wish) {
  const FrameColumn& column = frame.columns[k];
  const bool modelled =
      wish.known != nullptr && !wish.known->driver && wish.known->kind != Kind::id;
  if (wish.skipped || wish.chosen || modelled || column.content == Content::missing)
    return Blanks::no_key;
  const bool id = wish.kind == Kind::id || wish.names_series || named_as_id(column.name) ||
                  named_as_group(column.name);
  const bool number = column.content == Content::number && !id;
  const bool unnamed = number && !named_as_step(column.name);
  if (unnamed && k > 1) return Blanks::no_key;
  const std::size_t gaps = frame.count_gaps(k);
  if (gaps == 0 || gaps == frame.rows) return Blanks::no_key;
  if (is_dittoed(frame, k)) return Blanks::dittos;
  return gaps <= frame.rows / (number ? 100 : 8) + (unnamed ? 0 : 1) ? Blanks::few : Blanks::no_key;
}

/// The rows that lack a cell in one of these columns, other than by a ditto.
std::vector<bool> blank_rows(const Frame& frame, const std::vector<std::size_t>& columns,
                             const std::vector<Blanks>& blanks) {
  std::vector<bool> blank(frame.rows);
  for (const std::size_t k : columns) {
    for (std::size_t row = 0; row < frame.rows && blanks[k] == Blanks::few; ++row)
      blank[row] = blank[row] || frame.columns[k].is_gap(row);
  }
  return blank;
}

std::optional<RestoredKeys> restore_blanks(const Frame& frame, const std::vector<Wish>& wishes,
                                           const ReadOptions& options) {
  std::vector<Blanks> blanks;
  std::vector<std::size_t> carried;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    blanks.push_back(blanks_of(frame, k, wishes[k]));
    if (blanks[k] != Blanks::no_key) carried.push_back(k);
  }
  if (carried.empty()) return std::nullopt;
  RestoredKeys restored{frame, {}, {}};
  for (const std::size_t k : carried) carry_down(restored.frame.columns[k], frame.rows);
  RowKeys& keys = restored.keys;
  keys = RowKeys::find(restored.frame, wishes, options, blank_rows(frame, carried, blanks));
  if (!keys.times) return std::nullopt;
  const std::vector<std::size_t> timing = keys.times->columns(false);
  const std::vector<std::size_t> naming =
      keys.stack ? keys.stack->columns : std::vector<std::size_t>();
  for (const std::size_t k : carried) {
    const bool key = std::ranges::count(timing, k) + std::ranges::count(naming, k) > 0;
    if (key) restored.columns.push_back(k);
    if (!key || blanks[k] == Blanks::few) restored.frame.columns[k] = frame.columns[k];
  }
  if (restored.columns.empty() ||
      !place_rows(keys, blank_rows(frame, timing, blanks), blank_rows(frame, naming, blanks)))
    return std::nullopt;
  return restored;
}

}  // namespace

std::optional<RestoredKeys> restore_keys(const Frame& frame, const std::vector<Wish>& wishes,
                                         const ReadOptions& options) {
  constexpr std::size_t kFewestRows = 12;
  if (frame.rows < kFewestRows || !frame.has_names() || !options.mask.empty()) return std::nullopt;
  // Among dates, a word such as "unknown" is a blank.
  const auto is_word = [](const std::string& label) {
    return std::ranges::none_of(label, is_digit);
  };
  std::optional<Frame> blanked;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    const FrameColumn& column = frame.columns[k];
    const auto worded = [&](Index code) { return code != kUnseen && is_word(column.labels[code]); };
    if (column.content != Content::date || column.type != FrameColumn::Type::labels ||
        std::ranges::none_of(column.codes, worded))
      continue;
    if (!blanked) blanked = frame;
    std::ranges::replace_if(blanked->columns[k].codes, worded, kUnseen);
  }
  return restore_blanks(blanked ? *blanked : frame, wishes, options);
}

}  // namespace tenfill::table
