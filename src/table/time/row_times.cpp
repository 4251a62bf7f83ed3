#include "table/time/row_times.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/levels.hpp"
#include "table/stamp.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

bool is_timeless(Moment time) { return time.local == kNoTime; }

bool are_midnights(const std::vector<Moment>& times) {
  return std::ranges::all_of(
      times, [](Moment time) { return is_timeless(time) || time.local % kDay == 0; });
}

std::size_t count_changes(const std::vector<Moment>& times) {
  std::size_t changes = 0;
  for (std::size_t row = 1; row < times.size(); ++row)
    changes += times[row].local != times[row - 1].local && !is_timeless(times[row]) ? 1 : 0;
  return changes;
}

std::string joined_text(const Frame& frame, const std::vector<std::size_t>& columns,
                        std::size_t row) {
  std::string text;
  for (const std::size_t column : columns)
    text.append(text.empty() ? "" : " ").append(cell_label(frame.columns[column], row));
  return text;
}

std::vector<std::size_t> free_columns(const Frame& frame, const std::vector<Wish>& wishes) {
  std::vector<std::size_t> free;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    const Wish& wish = wishes[k];
    const bool dated =
        frame.columns[k].content == Content::date || (wish.known != nullptr && wish.known->driver);
    if (!wish.skipped && !wish.kind && (dated || !wish.is_variable())) free.push_back(k);
  }
  return free;
}

}  // namespace

void RowTimes::take(TimeParts parts) {
  times = std::move(parts.times);
  parts_ = std::move(parts);
}

RowTimes RowTimes::of_steps(const Frame& frame, std::size_t column) {
  RowTimes found;
  found.stamp_ = TimeFormat::find(frame, column, true, true);
  if (found.stamp_) found.times = found.stamp_->read(frame);
  return found;
}

RowTimes RowTimes::of_labels(std::size_t column, std::vector<std::string> labels,
                             std::span<const Index> places) {
  RowTimes found;
  found.joined_ = {column};
  found.labels_ = std::move(labels);
  for (const Index place : places) found.times.push_back({Ticks{place} * kSecond});
  return found;
}

RowTimes RowTimes::given(const Frame& frame, const ReadOptions& options) {
  RowTimes found;
  std::vector<std::size_t> columns;
  for (const std::string& name : options.time) columns.push_back(frame.require(name, "--time"));
  if (!options.time_format.empty()) {
    const auto matches = [&](std::size_t column) {
      return TimeFormat::of_pattern(column, options.time_format)
          .parse(cell_label(frame.columns[column], 0));
    };
    for (std::size_t k = 0; k < frame.columns.size() && columns.empty(); ++k) {
      if (matches(k)) columns.push_back(k);
    }
    if (columns.empty()) throw InputError("no column matches --time-format; name it with --time");
    found.stamp_ = TimeFormat::of_pattern(columns[0], options.time_format);
    found.joined_ = columns;
    for (std::size_t row = 0; row < frame.rows; ++row) {
      const std::string text = joined_text(frame, columns, row);
      const auto time = found.stamp_->parse(text);
      if (!time) frame.fail(row, columns[0], found.stamp_->fault(text));
      found.times.push_back(*time);
    }
    return found;
  }
  const auto dated = std::ranges::find_if(columns, [&](std::size_t column) {
    const auto format = TimeFormat::find(frame, column, options.day_first);
    return columns.size() == 1 || (format && !format->plain());
  });
  if (dated != columns.end()) {
    found.stamp_ = TimeFormat::find(frame, *dated, options.day_first, true);
    if (!found.stamp_) frame.fail(0, *dated, "these numbers are no times; give --time-format");
    found.stamp_->settle(frame);
    found.times = found.stamp_->read(frame);
    columns.erase(dated);
  }
  if (columns.empty()) return found;
  auto parts = TimeParts::find(frame, columns, found.times, true);
  if (!parts) {
    throw InputError(
        fmt::format("the columns of --time {} do not make a time in every row; list them from the "
                    "year down, or give --time-format",
                    fmt::join(options.time, ",")));
  }
  found.take(std::move(*parts));
  return found;
}

std::optional<RowTimes> RowTimes::evident(const Frame& frame, std::vector<std::size_t> free,
                                          const ReadOptions& options) {
  constexpr std::size_t kMostTried = 4;
  RowTimes found;
  std::optional<TimeFormat> plain;
  std::size_t tried = 0;
  for (const std::size_t column : free) {
    auto format = TimeFormat::find(frame, column, options.day_first);
    if (!format || 4 * frame.count_gaps(column) > frame.rows) continue;
    if (format->plain()) {
      if (!plain) plain = format;
      continue;
    }
    if (++tried > kMostTried) break;
    // A date that belongs to a station or a subject seldom changes.
    std::vector<Moment> times = format->read(frame);
    const bool whole = std::ranges::none_of(times, is_timeless);
    const bool better =
        !found.stamp_ || (whole && (count_changes(times) > 2 * count_changes(found.times) + 2 ||
                                    std::ranges::any_of(found.times, is_timeless)));
    if (!better) continue;
    found.stamp_ = format;
    found.times = std::move(times);
  }
  if (found.stamp_) {
    found.stamp_->settle(frame);
    if (!are_midnights(found.times)) return found;
    std::erase(free, found.stamp_->column);
    std::rotate(free.begin(), std::ranges::upper_bound(free, found.stamp_->column), free.end());
    // An hour beside dates that never recur is a measurement.
    std::vector<Ticks> days;
    for (const Moment time : found.times) days.push_back(time.local);
    std::ranges::sort(days);
    if (std::ranges::adjacent_find(days) == days.end())
      std::erase_if(free,
                    [&](std::size_t k) { return frame.columns[k].content != Content::clock; });
  }
  if (auto parts = TimeParts::find(frame, free, found.times, false)) {
    found.take(std::move(*parts));
  } else if (!found.stamp_ && plain) {
    found.stamp_ = plain;
    found.times = plain->read(frame);
  } else if (!found.stamp_) {
    // A clock alone is the time of a record that stays within one day.
    std::erase_if(free, [&](std::size_t k) { return frame.columns[k].content != Content::clock; });
    parts = TimeParts::find(frame, free, std::vector<Moment>(frame.rows), false);
    const auto falls = [](Moment a, Moment b) { return a.local >= b.local; };
    if (!parts || std::ranges::adjacent_find(parts->times, falls) != parts->times.end())
      return std::nullopt;
    found.take(std::move(*parts));
  }
  return found;
}

std::optional<RowTimes> RowTimes::find(const Frame& frame, const std::vector<Wish>& wishes,
                                       const ReadOptions& options,
                                       std::vector<std::string>& warnings) {
  const bool stated = !options.time.empty() || !options.time_format.empty();
  auto found =
      stated ? given(frame, options) : evident(frame, free_columns(frame, wishes), options);
  if (!found || (!stated && found->columns(false).size() == frame.columns.size()))
    return std::nullopt;
  const std::size_t row = std::ranges::find_if(found->times, is_timeless) - found->times.begin();
  if (row == frame.rows) return found;
  std::size_t column = found->columns(false).back();
  const auto& stamp = found->stamp_;
  if (stamp && is_timeless(stamp->read(frame)[row])) column = stamp->column;
  const std::string text = cell_label(frame.columns[column], row);
  const std::string fault = stamp.value_or(TimeFormat()).fault(text);
  // A date that is nearly one is a mistake, where a word such as "soon" is a remark.
  if (stated || options.complete_time || options.horizon > 0 ||
      (!text.empty() && is_digit(text[0])))
    frame.fail(row, column, fault);
  warnings.push_back(fmt::format("{}, column {}: {}, so rows are taken in the file's order",
                                 frame.where(row), shown(frame.name(column)), fault));
  return std::nullopt;
}

void RowTimes::find_echoes(const Frame& frame, const std::vector<Wish>& wishes,
                           const ReadOptions& options) {
  if (!calendar()) return;
  const std::vector<std::size_t> own = columns(false);
  for (const std::size_t column : free_columns(frame, wishes)) {
    if (std::ranges::count(own, column) > 0) continue;
    if (const auto part = TimeParts::restated(frame, column, times)) {
      restated_.push_back(*part);
      continue;
    }
    const auto format = TimeFormat::find(frame, column, options.day_first);
    if (!format || format->plain() || format->open()) continue;
    Echo echo{*format, format->read(frame)};
    if (std::ranges::any_of(echo.times, is_timeless)) continue;
    const auto shift = [&](std::size_t row) { return echo.times[row].local - times[row].local; };
    std::size_t jumps = 0;
    for (std::size_t row = 1; row < frame.rows; ++row)
      jumps += shift(row) != shift(row - 1) ? 1 : 0;
    if (10 * jumps <= frame.rows) echoes_.push_back(std::move(echo));
  }
}

std::vector<std::size_t> RowTimes::columns(bool with_echoes) const {
  std::vector<std::size_t> all = joined_;
  if (stamp_ && all.empty()) all.push_back(stamp_->column);
  if (parts_) {
    for (const TimeParts::Part& part : parts_->parts) all.push_back(part.column);
  }
  if (!with_echoes) return all;
  for (const Echo& echo : echoes_) all.push_back(echo.format.column);
  for (const TimeParts::Part& part : restated_) all.push_back(part.column);
  return all;
}

std::optional<std::string> RowTimes::plain_label(Moment time) const {
  if (!labels_.empty()) return labels_[time.local / kSecond];
  if (!stamp_ || !stamp_->plain()) return std::nullopt;
  return stamp_->spell(time, "").text;
}

void RowTimes::spell(const Frame& frame, Moment time, std::size_t example,
                     std::vector<Cell>& cells) const {
  const auto text_in = [&](std::size_t column) {
    return cell_label(frame.columns[column], example);
  };
  if (!labels_.empty())
    return cells.push_back({.column = joined_[0], .text = labels_[time.local / kSecond]});
  // Text keeps the zone of its example.
  if (!stamp_ || frame.columns[stamp_->column].type != FrameColumn::Type::times)
    time = {time.utc() + times[example].offset, times[example].offset};
  Moment date = time;
  if (parts_) date.local = parts_->spell(frame, time.local, example, cells);
  if (joined_.size() > 1) {
    const std::string text = stamp_->spell(time, "").text;
    std::string_view rest = text;
    for (const std::size_t column : joined_) {
      std::size_t end = 0;
      for (auto words = std::ranges::count(text_in(column), ' '); words >= 0; --words)
        end = std::min(rest.find(' ', end + 1), rest.size());
      Cell& cell =
          cells.emplace_back(Cell{.column = column, .text = std::string(rest.substr(0, end))});
      if (double number = 0; parse_plain(cell.text, '.', number)) cell.number = number;
      rest = trimmed(rest.substr(end));
    }
  } else if (stamp_) {
    cells.push_back(stamp_->spell(date, text_in(stamp_->column)));
  }
  for (const Echo& echo : echoes_) {
    const Moment model = echo.times[example];
    cells.push_back(
        echo.format.spell({model.local + time.utc() - times[example].utc(), model.offset},
                          text_in(echo.format.column)));
  }
  for (const TimeParts::Part& part : restated_)
    cells.push_back(TimeParts::spell(frame, part, time.local, example));
}

}  // namespace tenfill::table
