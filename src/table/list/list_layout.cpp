#include "table/list/list_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "table/dittos.hpp"
#include "table/id_signs.hpp"
#include "table/levels.hpp"
#include "table/names.hpp"
#include "table/typing.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

bool holds_numbers(const Frame& frame, std::size_t column) {
  return frame.columns[column].content == Content::number;
}

bool holds_epoch_seconds(const Frame& frame, std::size_t column) {
  return frame.all_numbers(column,
                           [](double x) { return x >= 3e8 && x < 4.2e9 && x == std::floor(x); });
}

/// Labels with gaps are a column to fill, unless they are plainly ids.
bool could_be_ids(const Frame& frame, std::size_t column) {
  const FrameColumn& cells = frame.columns[column];
  if (holds_numbers(frame, column) ? !frame.is_whole(column, true)
                                   : cells.content == Content::missing)
    return false;
  const std::size_t gaps = frame.count_gaps(column);
  if (gaps == 0) return true;
  // With a time the table is a stack, which can tell where such a row lies.
  if (std::ranges::count(frame.columns, Content::date, &FrameColumn::content) > 0) return false;
  return (50 * gaps <= frame.rows || is_dittoed(frame, column)) &&
         (named_as_id(cells.name) || (cells.content == Content::word &&
                                      levels_of(cells, frame.rows).size() > kMostCategories));
}

/// The one column that must be the values if the table is a list.
std::optional<std::size_t> evident_value(const Frame& frame) {
  const auto& columns = frame.columns;
  if (!frame.has_names()) {
    constexpr std::size_t kFewestRows = 20;
    const std::size_t last = columns.size() - 1;
    const bool counted = !holds_numbers(frame, 0) || frame.range(0).first <= 1;
    const bool measured = holds_numbers(frame, last) && !frame.is_whole(last, true);
    return counted && measured && frame.rows >= kFewestRows ? std::optional(last) : std::nullopt;
  }
  std::optional<std::size_t> value;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const bool named = is_among(
        columns[k].name,
        named_as_id(columns[frame.is_row_names(0) ? 1 : 0].name) ? "value|rating" : "value");
    if (holds_numbers(frame, k) && named) return k;
  }
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::string& name = columns[k].name;
    if (!holds_numbers(frame, k) || columns[k].index || frame.is_row_names(k) ||
        named_as_id(name) || named_as_time(name))
      continue;
    if ((named_as_group(name) && frame.is_whole(k)) || numbers_groups(frame, k)) continue;
    if (value) return std::nullopt;
    value = k;
  }
  return value;
}

/// Whether a column of text adds no axis: it is a remark, or follows from another, as a unit does
/// from the name of a test.
bool is_aside(const Frame& frame, std::size_t column, const std::vector<std::size_t>& others) {
  if (frame.columns[column].content != Content::word) return false;
  const Levels own = levels_of(frame.columns[column], frame.rows);
  if (3 * own.observed() < frame.rows) return true;
  return own.size() > 1 && std::ranges::any_of(others, [&](std::size_t other) {
           if (other == column || frame.count_gaps(other) > 0) return false;
           const Levels cause = levels_of(frame.columns[other], frame.rows);
           for (std::size_t row = 0; row < frame.rows; ++row) {
             if (own.codes[row] != own.codes[cause.examples[cause.codes[row]]]) return false;
           }
           return 3 * cause.size() <= frame.rows;
         });
}

/// The columns beside the values that may give axes. At least two stay.
std::vector<std::size_t> axis_columns(const Frame& frame, std::size_t value) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    if (k != value && !frame.is_row_names(k)) columns.push_back(k);
  }
  for (std::size_t at = columns.size(); at-- > 0 && columns.size() > 2;) {
    if (is_aside(frame, columns[at], columns))
      columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(at));
  }
  return columns;
}

/// Whether the ids are the parts of one time, such as a year and a month.
bool splits_a_time(const Frame& frame, const ListPlan& plan) {
  std::size_t parts = 0;
  std::size_t dates = 0;
  for (const std::size_t k : plan.columns()) {
    const FrameColumn& column = frame.columns[k];
    dates += column.content == Content::date ? 1 : 0;
    parts += column.content == Content::clock ||
                     (holds_numbers(frame, k) && time_unit_named(column.name))
                 ? 1
                 : 0;
  }
  return parts > 0 && parts + dates > 1;
}

std::size_t only_other_numbers(const Frame& frame, const std::vector<std::size_t>& index) {
  std::vector<std::size_t> others;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    const FrameColumn& column = frame.columns[k];
    const bool label = column.index || frame.is_row_names(k) || named_as_id(column.name) ||
                       (named_as_time(column.name) && holds_epoch_seconds(frame, k));
    if (holds_numbers(frame, k) && !label && std::ranges::count(index, k) == 0) others.push_back(k);
  }
  if (others.size() != 1) throw InputError("name the column of values with --value");
  return others[0];
}

void check_distinct_columns(const Frame& frame, const ListPlan& plan) {
  if (plan.index.empty() || plan.index.size() + (plan.more_values.empty() ? 0 : 1) > kMaxOrder) {
    throw InputError(fmt::format("there are {} index columns; name 1 to {} with --index",
                                 plan.index.size(), kMaxOrder));
  }
  std::vector<std::pair<std::size_t, std::string>> named;
  for (const IndexColumn& index : plan.index) named.emplace_back(index.column, index.bin);
  for (const std::size_t column : plan.values()) {
    if (frame.columns[column].index) {
      throw InputError(fmt::format("--value: {} is a level of the index, not a column",
                                   shown(frame.name(column))));
    }
    named.emplace_back(column, "");
    for (const IndexColumn& index : plan.index) {
      if (index.column == column) named.emplace_back(column, "");
    }
  }
  std::ranges::sort(named);
  if (const auto twice = std::ranges::adjacent_find(named); twice != named.end()) {
    throw InputError(fmt::format("--index and --value name the column {} twice",
                                 shown(frame.name(twice->first))));
  }
}

ListPlan with_times(const Frame& frame, ListPlan plan, const ReadOptions& options) {
  for (IndexColumn& index : plan.index) {
    const bool stated = std::ranges::any_of(options.time, [&](const std::string& name) {
      return frame.require(name, "--time") == index.column;
    });
    index.time =
        TimeFormat::find(frame, index.column, options.day_first, stated || !index.bin.empty());
    if (!options.time_format.empty() && (stated || !index.bin.empty()))
      index.time = TimeFormat::of_pattern(index.column, options.time_format);
    if (index.time && !index.time->calendar() && index.bin.empty()) index.time.reset();
  }
  return plan;
}

/// Changes the options to those of a stack, if the list has a time and at most two other axes.
bool restate_as_stack(const Frame& frame, const ListPlan& plan, ReadOptions& options) {
  const auto timed = [](const IndexColumn& index) { return index.time && index.bin.empty(); };
  const auto time = std::ranges::find_if(plan.index, timed);
  if (time == plan.index.end() || plan.index.size() > 3) return false;
  const auto position = [](std::size_t column) { return fmt::format("{}", column + 1); };
  const auto name = [&](std::size_t k) {
    return frame.columns[k].name.empty() ? position(k) : frame.name(k);
  };
  options.time = {name(time->column)};
  for (const IndexColumn& index : plan.index) {
    if (&index != &*time) options.kinds[name(index.column)] = Kind::id;
  }
  for (const std::size_t column : plan.values()) options.columns.push_back(name(column));
  return true;
}

}  // namespace

std::vector<std::size_t> ListPlan::values() const {
  std::vector<std::size_t> all = more_values;
  if (value) all.insert(all.begin(), *value);
  return all;
}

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

std::vector<Wish> wishes_of_list(const Frame& frame, const ListPlan& plan,
                                 const ReadOptions& options) {
  std::vector<Wish> wishes = wishes_of(frame, options);
  for (Wish& wish : wishes) wish.list_index = true;
  for (const std::size_t column : plan.values())
    wishes[column] = {.missing = wishes[column].missing, .list_value = true};
  return wishes;
}

Frame typed_sample(const Frame& frame, const ReadOptions& options) {
  constexpr std::size_t kSampledRows = 5000;
  Frame sample{.rows = std::min(frame.rows, kSampledRows),
               .place = frame.place,
               .writes_na = frame.writes_na};
  for (const FrameColumn& whole : frame.columns) {
    FrameColumn& column = sample.columns.emplace_back(FrameColumn{.name = whole.name,
                                                                  .type = whole.type,
                                                                  .numbers = whole.numbers,
                                                                  .declared = whole.declared,
                                                                  .index = whole.index,
                                                                  .style = whole.style});
    std::map<Index, Index> kept;
    for (const Index code :
         std::span(whole.codes).first(std::min(whole.codes.size(), sample.rows))) {
      if (code != kUnseen && kept.emplace(code, kept.size()).second) {
        if (whole.type == FrameColumn::Type::times) column.times.push_back(whole.times[code]);
        if (whole.type == FrameColumn::Type::labels) column.labels.push_back(whole.labels[code]);
      }
      column.codes.push_back(code == kUnseen ? kUnseen : kept[code]);
    }
  }
  std::vector<Wish> wishes = wishes_of(sample, options);
  for (Wish& wish : wishes) wish.sampled = true;
  (void)type_columns(sample, wishes, options);
  return sample;
}

std::optional<ListPlan> given_list(const Frame& frame, ReadOptions& options) {
  if (options.index.empty() && options.value.empty()) return std::nullopt;
  if (!options.columns.empty() || !options.skip_columns.empty() || !options.mask.empty()) {
    throw InputError(
        "--index and --value read a long table; --columns, --skip-columns and --mask "
        "are for a wide one");
  }
  ListPlan plan;
  for (const std::string& given : options.index) {
    const IndexName name(given);
    const std::size_t colon = given.rfind(':');
    if (!frame.find(name.column) && colon != std::string::npos &&
        frame.find(given.substr(0, colon))) {
      throw InputError(
          fmt::format("--index {}: a time is binned by one of {}", given, Bin::kNames));
    }
    plan.index.push_back({.column = frame.require(name.column, "--index"), .bin = name.bin});
  }
  const std::vector<std::size_t> values =
      options.value.empty() ? std::vector{only_other_numbers(frame, plan.columns())}
                            : value_columns(frame, options);
  plan.value = values[0];
  plan.more_values.assign(values.begin() + 1, values.end());
  const bool as_grid = values.size() > 1 || options.horizon > 0 || !options.drivers.empty();
  bool restated = as_grid && options.index.empty();
  if (restated) {
    for (const std::size_t column : values) options.columns.push_back(frame.name(column));
  } else {
    for (std::size_t k = 0; k < frame.columns.size() && options.index.empty(); ++k) {
      if (k != plan.value && !frame.is_row_names(k) && frame.count_gaps(k) < frame.rows)
        plan.index.push_back({k});
    }
    check_distinct_columns(frame, plan);
    plan = with_times(frame, std::move(plan), options);
    restated = as_grid && restate_as_stack(frame, plan, options);
  }
  if (restated) {
    options.index.clear();
    options.value.clear();
    return std::nullopt;
  }
  if (options.horizon > 0 || !options.drivers.empty()) {
    throw InputError(
        "--horizon and --drivers need a long table with a time that is not binned, and at most two "
        "other axes");
  }
  return plan;
}

std::optional<ListPlan> evident_list(const Frame& frame, const ReadOptions& options) {
  const std::size_t width = frame.columns.size() - (frame.is_row_names(0) ? 1 : 0);
  const bool wide = !options.columns.empty() || !options.skip_columns.empty() ||
                    !options.mask.empty() || !options.drivers.empty() || !options.time.empty() ||
                    !options.time_format.empty() || options.complete_time || options.horizon > 0 ||
                    !options.known.empty();
  if (wide || width < 3 || width > kMaxOrder + 1) return std::nullopt;
  ListPlan plan{.value = evident_value(frame), .lenient = true};
  if (!plan.value || frame.columns[*plan.value].index) return std::nullopt;
  for (const auto& [name, kind] : options.kinds) {
    if ((frame.find(name) == plan.value) == (kind == Kind::id) || kind == Kind::text)
      return std::nullopt;
  }
  const auto named_ids = std::ranges::count_if(frame.columns, named_as_id, &FrameColumn::name);
  std::size_t recurring = 0;
  double cells = 1;
  for (const std::size_t k : axis_columns(frame, *plan.value)) {
    if (!could_be_ids(frame, k)) return std::nullopt;
    const std::string& name = frame.columns[k].name;
    const bool stamps = named_as_time(name) && holds_epoch_seconds(frame, k) && width > 3 &&
                        is_among(frame.columns[*plan.value].name, "rating");
    const std::size_t distinct = levels_of(frame.columns[k], frame.rows).size();
    const bool recurs = 10 * distinct <= 9 * frame.rows;
    if (!stamps && !recurs && !(named_as_id(name) && named_ids > 1)) return std::nullopt;
    recurring += recurs ? 1 : 0;
    cells *= static_cast<double>(distinct);
    plan.index.push_back({.column = k, .bin = stamps ? "month" : ""});
  }
  // A few groups with many rows each are records.
  const bool crowded = 4 * cells < static_cast<double>(frame.rows) && named_ids < 2;
  if (recurring == 0 || crowded || splits_a_time(frame, plan)) return std::nullopt;
  return with_times(frame, std::move(plan), options);
}

}  // namespace tenfill::table
