#include "io/table/wide_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/words.hpp"

namespace tenfill::table {
namespace {

std::vector<bool> columns_named(const Table& table, const std::vector<std::string>& names,
                                std::string_view flag) {
  std::vector<bool> named(table.columns.size());
  for (const std::string& name : names) named[table.require(name, flag)] = true;
  return named;
}

/// Whether a column's numbers are names: ids, codes, or the row numbers that pandas and R write.
bool numbers_are_labels(const Table& table, std::size_t k) {
  const Column& column = table.columns[k];
  if (column.codes) return true;
  const bool unnamed =
      k == 0 && column.name.empty() && table.columns.size() > 1 && !table.columns[1].name.empty();
  return column.gaps == 0 && (unnamed || (column.whole && column.named_as_id()));
}

/// Whether a column is only spacing, or what a separator at the end of each row leaves.
bool is_margin(const Table& table, std::size_t k) {
  const Column& column = table.columns[k];
  if (!column.blank || !column.name.empty()) return false;
  return table.layout.header || (table.exhaustive && k + 1 == table.columns.size());
}

/// Numbers such as a year that recurs are one more measurement, not the table's time.
bool could_order_rows(const Column& column) {
  const bool counted = column.distinct > 0;
  return column.kind == Content::date || column.monotone ||
         (counted ? 10 * column.distinct >= 8 * column.cells : column.least > 1e4);
}

}  // namespace

WidePlan::WidePlan(const Table& table, const ReadOptions& options) {
  const std::vector<bool> chosen = columns_named(table, options.columns, "--columns");
  const std::vector<bool> skipped = columns_named(table, options.skip_columns, "--skip-columns");
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    const Column& column = table.columns[k];
    if (skipped[k]) continue;
    const bool was_timed = time.has_value();
    if (!chosen[k] && !time && table.columns.size() > 1 && could_order_rows(column)) {
      time = TimeColumn::find(table, k, options.day_first);
    }
    if (column.kind == Content::clock && !clock) clock = k;
    const bool label =
        (time && !was_timed) || (column.kind == Content::number && numbers_are_labels(table, k));
    const bool blank = is_margin(table, k);
    const bool numbers =
        column.kind == Content::number || (column.kind == Content::missing && !blank);
    if (chosen[k] || (options.columns.empty() && numbers && !label)) {
      data.push_back(k);
    } else if ((label || !numbers) && !blank && 4 * column.gaps <= column.cells) {
      keys.push_back(k);
    }
    if (chosen[k] || !options.columns.empty()) continue;
    if (column.kind == Content::word && 10 * column.numbers > column.words) {
      warnings.push_back(
          fmt::format("column {} holds more words than numbers, so it is not filled; "
                      "name words that mark gaps with --missing",
                      shown(table.name(k))));
    } else if (column.codes && column.gaps > 0) {
      warnings.push_back(
          fmt::format("column {} holds codes with leading zeros, so it is not filled "
                      "unless --columns names it",
                      shown(table.name(k))));
    }
  }
  if (!time || !time->calendar()) clock.reset();
  if (data.empty()) throw InputError("nothing is observed: no column holds numbers to fill");
}

}  // namespace tenfill::table
