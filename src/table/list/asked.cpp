#include "table/list/asked.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "table/ids.hpp"
#include "table/names.hpp"
#include "table/stamp.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

bool has_dates(const Axis& axis) {
  if (!axis.time || axis.labels.empty()) return false;
  return (!axis.bin.empty() || axis.labels[0].size() > 4) && moment_of_label(axis.labels[0]);
}

/// Whether tenfill made the name up, so that a file of cells cannot be expected to know it.
bool is_unnamed(const Axis& axis) {
  return axis.name.empty() || axis.name == "row" || axis.name.starts_with("column");
}

std::optional<std::vector<std::size_t>> find_all(const Frame& frame,
                                                 const std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const auto column = frame.find(name);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  return columns;
}

std::vector<std::size_t> id_columns(const Frame& frame, const std::vector<Axis>& axes,
                                    const ReadOptions& options) {
  std::vector<std::string> given;
  std::vector<std::string> names;
  for (const std::string& index : options.index) given.push_back(IndexName(index).column);
  for (const Axis& axis : axes) names.push_back(axis.name);
  if (!given.empty() && given.size() != axes.size()) {
    throw InputError(fmt::format("--index names {} columns, and the data has {} axes", given.size(),
                                 axes.size()));
  }
  // Positions hold for a file like the fitted one, but not once its value column is dropped.
  const bool by_position = std::ranges::any_of(given, all_digits);
  if (auto columns = find_all(frame, by_position || given.empty() ? names : given)) {
    if (frame.has_names() || !by_position) return *columns;
  }
  if (auto columns = given.empty() ? std::nullopt : find_all(frame, given)) return *columns;
  const std::size_t width = frame.columns.size();
  if (frame.has_names() &&
      (!named_columns(options).empty() || std::ranges::none_of(axes, is_unnamed))) {
    for (const std::string& name : given.empty() ? names : given)
      (void)frame.require(name, "the fit");
  }
  if (width != axes.size() && width != axes.size() + 1) {
    throw InputError(
        fmt::format("it has {} columns; a cell takes one for each of the {} axes, and "
                    "maybe one for a value, or else name them with --index",
                    width, axes.size()));
  }
  std::vector<std::size_t> first(axes.size());
  std::iota(first.begin(), first.end(), 0);
  return first;
}

std::size_t answer_column(const Frame& frame, const std::vector<std::size_t>& index,
                          const std::string& given) {
  const auto is_free = [&](std::size_t k) { return std::ranges::count(index, k) == 0; };
  for (const std::string& name :
       given.empty() ? std::vector<std::string>{"value", "rating"} : std::vector{given}) {
    if (const auto column = frame.find(name); column && is_free(*column)) return *column;
  }
  std::vector<std::size_t> others;
  for (std::size_t k = 0; k < frame.columns.size() && (given.empty() || !frame.has_names()); ++k) {
    const FrameColumn& column = frame.columns[k];
    const bool numbers = column.content == Content::number || column.content == Content::missing;
    if (is_free(k) && numbers && !named_as_id(column.name) && !named_as_time(column.name))
      others.push_back(k);
  }
  return others.size() == 1 ? others[0] : frame.columns.size();
}

/// Where each of a file's ids lies along a fitted axis, and whether the axis has that very id.
struct Matches {
  std::vector<Index> places;
  std::vector<bool> exact;
};

/// The index of a time after the last of an axis with a clock. Bins of ratings have no future of
/// their own.
std::optional<Index> index_ahead(const Axis& fitted, const std::string& label) {
  if (!fitted.clock || !fitted.bin.empty() || fitted.labels.empty()) return std::nullopt;
  const auto time = moment_of_label(label);
  const auto last = moment_of_label(fitted.labels.back());
  const double steps = time && last ? steps_between(*fitted.clock, *last, *time) : 0;
  if (steps < 1) return std::nullopt;
  return static_cast<Index>(
      std::min<double>(static_cast<double>(fitted.size - 1) + steps, kUnseen - 1));
}

/// Any other time that the axis lacks is served by the nearest that it has.
Matches match_times(const Axis& asked, const Axis& fitted) {
  const auto ticks = [](const std::string& label) {
    return moment_of_label(label).value_or(Moment{}).utc();
  };
  std::vector<std::pair<Ticks, Index>> known;
  for (const std::string& label : fitted.labels) known.emplace_back(ticks(label), known.size());
  std::ranges::sort(known);
  Matches matches;
  for (const std::string& label : asked.labels) {
    const Ticks time = ticks(label);
    auto near = std::ranges::lower_bound(known, std::pair{time, Index{0}});
    if (near == known.end() ||
        (near != known.begin() && time - near[-1].first <= near->first - time))
      --near;
    const auto ahead = time > known.back().first ? index_ahead(fitted, label) : std::nullopt;
    matches.places.push_back(ahead.value_or(near->second));
    matches.exact.push_back(ahead || near->first == time);
  }
  return matches;
}

/// Ids are looked up among the labels. Along an axis whose labels are no numbers, or that has
/// none, they may instead all be positions, which count from `first`.
Matches match_ids(const Axis& asked, const Axis& fitted, std::size_t first) {
  IdTable known;
  std::vector<Index> place_of;
  for (Index k = 0; k < fitted.labels.size(); ++k) {
    if (known.add(canonical_id(fitted.labels[k])) == place_of.size()) place_of.push_back(k);
  }
  const bool positions = std::ranges::none_of(fitted.labels, all_digits) &&
                         std::ranges::all_of(asked.labels, all_digits);
  Matches matches;
  for (const std::string& id : asked.labels) {
    std::size_t number = SIZE_MAX;
    if (positions) std::from_chars(id.data(), id.data() + id.size(), number);
    if (fitted.labels.empty() && !all_digits(id)) {
      throw InputError(
          fmt::format("{} is not an index; along this axis they count from {}", shown(id), first));
    }
    const Index found = known.find(id);
    matches.places.push_back(found != kUnseen ? place_of[found]
                             : number - first < fitted.size
                                 ? static_cast<Index>(number - first)
                                 : index_ahead(fitted, id).value_or(kUnseen));
    matches.exact.push_back(matches.places.back() != kUnseen);
  }
  return matches;
}

}  // namespace

ListPlan plan_asked(const Frame& frame, const std::vector<Axis>& axes, const ReadOptions& options) {
  const std::vector<std::size_t> columns = id_columns(frame, axes, options);
  ListPlan plan{.value = answer_column(frame, columns, options.value)};
  for (std::size_t n = 0; n < axes.size(); ++n) {
    IndexColumn& index = plan.index.emplace_back(IndexColumn{.column = columns[n]});
    if (!has_dates(axes[n])) continue;
    const bool positions = axes[n].bin.empty() && frame.is_whole(columns[n]) &&
                           frame.range(columns[n]).second < static_cast<double>(axes[n].size);
    if (!positions) index.time = TimeFormat::find(frame, columns[n], options.day_first, true);
    if (!options.time_format.empty())
      index.time = TimeFormat::of_pattern(columns[n], options.time_format);
    if (index.time) index.bin = axes[n].bin;
  }
  return plan;
}

Asked asked_in(Frame frame, ListPlan plan, const std::vector<Axis>& axes) {
  plan.value.reset();
  Asked asked{list_of(frame, plan, {})};
  const Listed& own = asked.own;
  Cells::Columns columns(axes.size());
  std::vector<bool> unseen(own.gaps.size());
  for (std::size_t n = 0; n < axes.size(); ++n) {
    const Matches matches = plan.index[n].time
                                ? match_times(own.axes[n], axes[n])
                                : match_ids(own.axes[n], axes[n], plan.numbered ? 1 : 0);
    columns[n].reserve(unseen.size());
    for (const Index index : own.gaps.axis(n)) {
      if (!matches.exact[index]) unseen[columns[n].size()] = true;
      columns[n].push_back(matches.places[index]);
    }
  }
  asked.cells = Cells(std::move(columns));
  asked.unseen = std::ranges::count(unseen, true);
  return asked;
}

}  // namespace tenfill::table
