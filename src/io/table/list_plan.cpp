#include <fmt/format.h>

#include <algorithm>

#include "io/table/list.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

bool holds_epoch_seconds(const Column& column) {
  return column.kind == Content::number && column.whole && column.least >= 3e8 &&
         column.most < 4.2e9;
}

bool could_be_ids(const Column& column) {
  if (column.gaps > 0) return false;
  return column.kind == Content::number ? column.whole : column.kind != Content::missing;
}

bool mostly_repeats(const Column& column) { return 10 * column.distinct <= 9 * column.cells; }

/// The one column that must be the values if the table is a list.
std::optional<std::size_t> evident_value(const Table& table) {
  const auto& columns = table.columns;
  const Column& last = columns.back();
  if (columns[0].name.empty() && !table.layout.header) {
    constexpr std::size_t kFewestRows = 20;
    const bool counted = columns[0].kind != Content::number || columns[0].least <= 1;
    const bool measured = last.kind == Content::number && !last.whole && last.cells >= kFewestRows;
    return counted && measured ? std::optional(columns.size() - 1) : std::nullopt;
  }
  std::optional<std::size_t> value;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const bool named =
        is_among(columns[k].name, columns[0].named_as_id() ? "value|rating" : "value");
    if (columns[k].kind == Content::number && named) return k;
  }
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const Column& column = columns[k];
    if (column.kind != Content::number || column.named_as_id() || column.named_as_time()) continue;
    if (value) return std::nullopt;
    value = k;
  }
  return value;
}

/// A table is plainly a list when one column holds numbers and all others ids that recur.
std::optional<ListPlan> evident_plan(const Table& table) {
  if (table.columns.size() < 3 || table.columns.size() > kMaxOrder + 1) return std::nullopt;
  ListPlan plan{.value = evident_value(table)};
  if (!plan.value) return std::nullopt;
  const auto named_ids = std::ranges::count_if(table.columns, &Column::named_as_id);
  std::size_t recurring = 0;
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    const Column& column = table.columns[k];
    if (k == plan.value) continue;
    const bool stamps = column.named_as_time() && holds_epoch_seconds(column) &&
                        table.columns.size() > 3 &&
                        is_among(table.columns[*plan.value].name, "rating");
    const bool ids = mostly_repeats(column) || (column.named_as_id() && named_ids > 1);
    if (!could_be_ids(column) || !(stamps || ids)) return std::nullopt;
    recurring += mostly_repeats(column) ? 1 : 0;
    plan.index.push_back({.column = k, .bin = stamps ? "month" : ""});
  }
  return recurring > 0 ? std::optional(plan) : std::nullopt;
}

std::size_t only_other_numbers(const Table& table, const std::vector<std::size_t>& index) {
  std::vector<std::size_t> others;
  for (std::size_t k = 0; k < table.columns.size(); ++k) {
    const Column& column = table.columns[k];
    const bool label =
        column.named_as_id() || (column.named_as_time() && holds_epoch_seconds(column));
    if (column.kind == Content::number && !label && std::ranges::count(index, k) == 0)
      others.push_back(k);
  }
  if (others.size() != 1) throw InputError("name the column of values with --value");
  return others[0];
}

ListPlan given_plan(const Table& table, const ReadOptions& options) {
  ListPlan plan;
  for (const std::string& given : options.index) {
    const IndexName name(given);
    const std::size_t colon = given.rfind(':');
    if (!table.find(name.column) && colon != std::string::npos &&
        table.find(given.substr(0, colon))) {
      throw InputError(
          fmt::format("--index {}: a time is binned by one of {}", given, Bin::kNames));
    }
    plan.index.push_back({.column = table.require(name.column, "--index"), .bin = name.bin});
  }
  plan.value = options.value.empty() ? only_other_numbers(table, plan.columns())
                                     : table.require(options.value, "--value");
  for (std::size_t k = 0; k < table.columns.size() && options.index.empty(); ++k) {
    if (k != plan.value && table.columns[k].kind != Content::missing) plan.index.push_back({k});
  }
  if (plan.index.empty() || plan.index.size() > kMaxOrder) {
    throw InputError(fmt::format("there are {} index columns; name 1 to {} with --index",
                                 plan.index.size(), kMaxOrder));
  }
  for (const IndexColumn& index : plan.index) {
    const auto same = [&](const IndexColumn& other) {
      return other.column == index.column && other.bin == index.bin;
    };
    if (index.column == plan.value || std::ranges::count_if(plan.index, same) > 1) {
      throw InputError(fmt::format("--index and --value name the column {} twice",
                                   shown(table.name(index.column))));
    }
  }
  return plan;
}

}  // namespace

std::vector<std::size_t> ListPlan::columns() const {
  std::vector<std::size_t> all;
  for (const IndexColumn& one : index) all.push_back(one.column);
  return all;
}

IndexName::IndexName(const std::string& given) : column(given) {
  const std::size_t colon = given.rfind(':');
  if (colon == std::string::npos || !is_among(given.substr(colon + 1), Bin::kNames)) return;
  column = given.substr(0, colon);
  bin = folded(given.substr(colon + 1));
}

std::vector<std::string> named_columns(const ReadOptions& options) {
  std::vector<std::string> names;
  for (const std::string& given : options.index) names.push_back(IndexName(given).column);
  std::erase_if(names, all_digits);
  return names;
}

void name_rating_columns(Table& table) {
  auto& columns = table.columns;
  if (table.layout.header || columns.size() < 2 || columns.size() > 4) return;
  const bool timed = columns.size() > 2 && holds_epoch_seconds(columns.back());
  const bool rated = columns.size() == 4 && columns[2].least >= 0 && columns[2].most <= 10;
  const bool like = rated && timed && could_be_ids(columns[0]) && could_be_ids(columns[1]);
  if (!like && table.sheet->separator != kDoubleColon) return;
  columns[0].name = "userId";
  columns[1].name = "movieId";
  if (columns.size() > 2) columns[2].name = "rating";
  if (timed) columns.back().name = "timestamp";
}

std::optional<ListPlan> plan_list(const Table& table, const ReadOptions& options) {
  const bool given = !options.index.empty() || !options.value.empty();
  const bool wide =
      !options.columns.empty() || !options.skip_columns.empty() || !options.mask.empty();
  if (given && wide) {
    throw InputError(
        "--index and --value read a long table; --columns, --skip-columns and --mask "
        "are for a wide one");
  }
  auto plan = given ? given_plan(table, options) : wide ? std::nullopt : evident_plan(table);
  if (!plan) return plan;
  for (IndexColumn& index : plan->index) {
    index.time = TimeColumn::find(table, index.column, options.day_first, !index.bin.empty());
    if (index.time && !index.time->calendar()) index.time.reset();
  }
  return plan;
}

}  // namespace tenfill::table
