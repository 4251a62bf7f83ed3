#include "io/table/wide_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::table {

void WideRows::add(const Row& row) {
  ++count_;
  if (!plan_.time) {
    if (!plan_.keys.empty()) labels_.push_back(unquoted(row.fields[plan_.keys[0]]));
    return;
  }
  const std::size_t column = plan_.time->column;
  if (table_.missing.has_word(row.text(column)) && !all_digits(row.text(column))) {
    if (!untimed_) untimed_ = row.begin;
    return;
  }
  Moment time = plan_.time->read(table_, row.begin, row.fields[column]);
  if (plan_.clock && time.local % kDay == 0) {
    const auto clock = Stamp::parse(row.text(*plan_.clock));
    if (clock && !clock->has_date()) time.local += clock->moment(true)->local;
    if (!clock && !untimed_) untimed_ = row.begin;
  }
  times_.push_back(time);
  offsets_.push_back(row.begin);
}

void WideRows::append(const WideRows& later) {
  count_ += later.count_;
  labels_.insert(labels_.end(), later.labels_.begin(), later.labels_.end());
  times_.insert(times_.end(), later.times_.begin(), later.times_.end());
  offsets_.insert(offsets_.end(), later.offsets_.begin(), later.offsets_.end());
  if (!untimed_) untimed_ = later.untimed_;
}

void WideRows::lay_out() {
  const std::string name = shown(table_.name(plan_.time->column));
  if (untimed_) {
    warnings.push_back(
        fmt::format("{} has no time in column {}, so rows are taken in the file's order",
                    table_.sheet->place(*untimed_), name));
    return;
  }
  grid_ = lay_out_times(times_, complete_ ? Holes::all : Holes::bounded, plan_.time->calendar());
  if (grid_.repeats > count_ / 5 + 1) {
    warnings.push_back(
        fmt::format("the times in column {} recur, so rows are taken in the file's order; "
                    "for a long table, give --index and --value",
                    name));
    grid_ = {};
  } else if (grid_.stray) {
    table_.fail(
        offsets_[*grid_.stray], plan_.time->column,
        fmt::format("this time lies far from all others, which are {} apart; correct it, or "
                    "set the times aside with --skip-columns {}",
                    grid_.step, name));
  }
}

Axis WideRows::time_axis() {
  Axis axis{.size = grid_.moments.size(), .ordered = true, .periods = grid_.periods, .time = true};
  axis.name = table_.name(plan_.time->column);
  if (plan_.time->plain()) {
    for (const Moment time : grid_.moments)
      axis.labels.push_back(plan_.time->spell(time.local, ""));
  } else {
    axis.labels = iso_labels(grid_);
  }
  in_file_.resize(axis.size);
  for (const std::size_t place : grid_.places) in_file_[place] = true;
  summary = fmt::format("time is in column {}: {} to {}, ", shown(axis.name), axis.labels.front(),
                        axis.labels.back());
  summary += grid_.step.empty() ? "unevenly spaced" : "every " + grid_.step;
  if (axis.size > count_) {
    summary +=
        fmt::format(", with {}{} skipped", grid_.shortened ? "over " : "", axis.size - count_);
  }
  if (!std::ranges::is_sorted(grid_.places)) summary += "; rows are sorted for the fit only";
  return axis;
}

Axis WideRows::finish() {
  if (plan_.time) lay_out();
  times_ = {};
  offsets_ = {};
  if (complete_ && grid_.step.empty() && count_ > 1) {
    throw InputError(
        timed() ? "--complete-time needs times that are an even step apart, and these are not"
                : "--complete-time needs a column with one time for each row");
  }
  if (timed()) return time_axis();
  const bool named = !labels_.empty() && !table_.columns[plan_.keys[0]].name.empty();
  return {.size = count_,
          .name = named ? table_.name(plan_.keys[0]) : "row",
          .labels = std::move(labels_)};
}

bool WideRows::moved() const {
  return timed() && (grid_.moments.size() > count_ || !std::ranges::is_sorted(grid_.places));
}

std::vector<std::size_t> WideRows::hidden() const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < in_file_.size() && !complete_; ++place) {
    if (!in_file_[place]) places.push_back(place);
  }
  return places;
}

std::vector<std::size_t> WideRows::added_below(std::size_t row) const {
  std::vector<std::size_t> places;
  if (!complete_ || !timed()) return places;
  const bool backwards = grid_.places.front() > grid_.places.back();
  for (std::size_t at = place(row);
       (backwards ? at-- > 0 : ++at < in_file_.size()) && !in_file_[at];) {
    places.push_back(at);
  }
  return places;
}

std::vector<Edit> WideRows::time_cells(std::size_t place, const Row& example) const {
  const TimeColumn& time = *plan_.time;
  const Ticks zone = time.read(table_, example.begin, example.fields[time.column]).offset;
  const Ticks local = grid_.moments[place].utc() + zone;
  const auto clock = plan_.clock ? Stamp::parse(example.text(*plan_.clock)) : std::nullopt;
  if (!clock) return {{time.column, time.spell(local, example.text(time.column))}};
  return {{time.column, time.spell(floor_to(local, kDay), example.text(time.column))},
          {*plan_.clock, clock->spell(local, true, true, !clock->unpadded_hour())}};
}

}  // namespace tenfill::table
