#include "table/time/time_parts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "table/levels.hpp"
#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

using Part = TimeParts::Part;
using Unit = TimeUnit;

bool is_clock(const Frame& frame, std::size_t column) {
  return frame.columns[column].content == Content::clock;
}

/// Hours and minutes run together: 30 for 00:30, 2330.
bool is_packed_clock(const Frame& frame, std::size_t column) {
  const auto valid = [](double x) {
    return x >= 0 && x <= 2400 && x == std::floor(x) && std::fmod(x, 100) < 60;
  };
  return frame.all_numbers(column, valid) && frame.range(column).second >= 100;
}

/// For each label of a column, its month, or 0.
std::vector<int> months_of_labels(const FrameColumn& column) {
  std::vector<int> months;
  for (const std::string& label : column.labels) months.push_back(month_named(trimmed(label)));
  return months;
}

/// Whether every row has the name of a month.
bool names_months(const Frame& frame, std::size_t k) {
  constexpr std::size_t kMostSpellings = 64;
  const FrameColumn& column = frame.columns[k];
  if (column.content != Content::word || column.labels.size() > kMostSpellings) return false;
  const std::vector<int> months = months_of_labels(column);
  return std::ranges::all_of(column.codes,
                             [&](Index code) { return code != kUnseen && months[code] != 0; });
}

bool fits(const Frame& frame, Part part) {
  constexpr std::pair<double, double> kRanges[] = {{1700, 2200}, {1, 4},  {1, 12}, {1, 367},
                                                   {1, 31},      {0, 24}, {0, 60}, {0, 60}};
  if (part.unit == Unit::month && names_months(frame, part.column)) return true;
  const bool hour = part.unit == Unit::hour;
  if (hour && (is_clock(frame, part.column) || is_packed_clock(frame, part.column))) return true;
  const std::pair<double, double> range = kRanges[static_cast<int>(part.unit)];
  const bool decimal = hour || part.unit == Unit::second || part.unit == Unit::day_of_year;
  return frame.all_numbers(part.column, [&](double x) {
    return x >= range.first && x <= range.second && (decimal || x == std::floor(x));
  });
}

bool is_constant(const Frame& frame, std::size_t column) {
  if (frame.columns[column].type != FrameColumn::Type::numbers) return false;
  const double first = frame.columns[column].numbers[0];
  return frame.all_numbers(column, [&](double number) { return number == first; });
}

/// The units that may follow one another, from a year or from a date.
std::vector<std::vector<Unit>> unit_sequences(bool dated) {
  if (dated) return {{Unit::hour, Unit::minute, Unit::second}};
  return {{Unit::year, Unit::month, Unit::day, Unit::hour, Unit::minute, Unit::second},
          {Unit::year, Unit::day_of_year, Unit::hour, Unit::minute, Unit::second},
          {Unit::day, Unit::month, Unit::year, Unit::hour, Unit::minute, Unit::second},
          {Unit::month, Unit::day, Unit::year, Unit::hour, Unit::minute, Unit::second}};
}

bool has_unit(const std::vector<Part>& parts, Unit unit) {
  return std::ranges::count(parts, unit, &Part::unit) > 0;
}

/// Whether the last part goes through its whole range before the one above it moves on. Scores
/// beside a year, or station numbers beside a date, are evenly spaced too, but stop short.
bool runs_its_course(const Frame& frame, const std::vector<Part>& parts) {
  constexpr double kLeastSpans[] = {0, 3, 9, 250, 27, 12, 30, 30};
  const Part last = parts.back();
  const std::string& name = frame.columns[last.column].name;
  if (last.unit == Unit::year || frame.columns[last.column].type == FrameColumn::Type::labels)
    return true;
  if (is_constant(frame, last.column) || named_as_id(name) || named_as_group(name)) return false;
  const auto [least, most] = frame.range(last.column);
  const auto fixed = [&](Part part) { return is_constant(frame, part.column); };
  return most - least >= kLeastSpans[static_cast<int>(last.unit)] ||
         (parts.size() > 1 && std::all_of(parts.begin(), parts.end() - 1, fixed));
}

/// The columns whose names and values fit, for as long as their units follow one another.
std::vector<Part> named_parts(const Frame& frame, const std::vector<std::size_t>& free,
                              bool dated) {
  std::vector<Part> all;
  for (const std::size_t column : free) {
    auto unit = is_clock(frame, column) ? Unit::hour : time_unit_named(frame.columns[column].name);
    if (names_months(frame, column)) unit = Unit::month;
    if (unit == Unit::day && !fits(frame, {column, Unit::day})) unit = Unit::day_of_year;
    if (unit && !has_unit(all, *unit) && fits(frame, {column, *unit}))
      all.push_back({column, *unit});
  }
  std::vector<Part> parts;
  const auto take = [&](Unit unit) {
    const auto found = std::ranges::find(all, unit, &Part::unit);
    if (found != all.end()) parts.push_back(*found);
    return found != all.end();
  };
  if (!dated) {
    take(Unit::year);
    const bool by_month = has_unit(all, Unit::month) && has_unit(all, Unit::day);
    if (by_month ? take(Unit::month) && take(Unit::day) : take(Unit::day_of_year)) {
      dated = true;
    } else if (!take(Unit::month) && !take(Unit::quarter)) {
      dated = take(Unit::day);
    }
  }
  if (dated && take(Unit::hour) && !is_clock(frame, parts.back().column) && take(Unit::minute))
    take(Unit::second);
  return parts;
}

double part_of(Unit unit, Ticks local, bool last) {
  const Date date = Date::of(local);
  const auto count = [&](Ticks since, Ticks length) {
    const Ticks whole = (local - since) / length;
    return last ? static_cast<double>(local - since) / static_cast<double>(length)
                : static_cast<double>(whole);
  };
  switch (unit) {
    case Unit::year:
      return date.year;
    case Unit::quarter:
      return std::ceil(date.month / 3.0);
    case Unit::month:
      return date.month;
    case Unit::day_of_year:
      return 1 + count(Date{date.year, 1, 1}.ticks(), kDay);
    case Unit::day:
      return date.day;
    case Unit::hour:
      return count(floor_to(local, kDay), kHour);
    case Unit::minute:
      return count(floor_to(local, kHour), kMinute);
    default:
      return count(floor_to(local, kMinute), kSecond);
  }
}

Cell number_cell(const Frame& frame, std::size_t column, double number) {
  number = std::round(number * 1e6) / 1e6;
  return {.column = column, .number = number, .text = frame.columns[column].style.exact(number)};
}

}  // namespace

bool TimeParts::read(const Frame& frame, std::span<const Moment> dates, std::optional<int> year) {
  std::vector<Date> days(frame.rows, Date{year.value_or(2000), 1, 1});
  std::vector<Ticks> clocks(frame.rows, 0);
  for (const Part& part : parts) {
    const FrameColumn& column = frame.columns[part.column];
    const bool packed = part.unit == Unit::hour && is_packed_clock(frame, part.column);
    packed_clock_ = packed_clock_ || packed;
    const std::vector<int> months =
        column.content == Content::word ? months_of_labels(column) : std::vector<int>();
    std::vector<Ticks> of_label;
    for (const std::string& label : column.labels) {
      const auto stamp = Stamp::parse(trimmed(label));
      of_label.push_back(stamp && !stamp->has_date() ? stamp->moment(true)->local : kNoTime);
    }
    for (std::size_t row = 0; row < frame.rows; ++row) {
      if (!months.empty()) {
        days[row].month = months[column.codes[row]];
        continue;
      }
      if (column.type == FrameColumn::Type::labels) {
        clocks[row] = column.is_gap(row) ? kNoTime : of_label[column.codes[row]];
        continue;
      }
      const double x = column.numbers[row];
      // A third of an hour is typed 0.333.
      const auto seconds = [&](double unit) { return std::llround(x * unit) * kSecond; };
      if (part.unit == Unit::year && !year) days[row].year = static_cast<int>(x);
      if (part.unit == Unit::quarter) days[row].month = 3 * static_cast<int>(x) - 2;
      if (part.unit == Unit::month) days[row].month = static_cast<int>(x);
      if (part.unit == Unit::day) days[row].day = static_cast<int>(x);
      if (clocks[row] == kNoTime) continue;
      if (part.unit == Unit::day_of_year) clocks[row] += seconds(86400) - kDay;
      if (part.unit == Unit::hour)
        clocks[row] +=
            seconds(packed ? 60 : 3600) - (packed ? static_cast<Ticks>(x / 100) * 40 * kMinute : 0);
      if (part.unit == Unit::minute) clocks[row] += seconds(60);
      if (part.unit == Unit::second) clocks[row] += std::llround(x * kSecond);
      ends_at_24_ = ends_at_24_ || (part.unit == Unit::hour && x == (packed ? 2400 : 24));
    }
  }
  times.resize(frame.rows);
  for (std::size_t row = 0; row < frame.rows; ++row) {
    if (!days[row].exists()) return false;
    times[row] = dates.empty() ? Moment{days[row].ticks()} : dates[row];
    const bool known = times[row].local != kNoTime && clocks[row] != kNoTime;
    times[row].local = known ? times[row].local + clocks[row] : kNoTime;
  }
  return true;
}

bool TimeParts::regular() const {
  const bool monthly = std::ranges::max(parts, {}, &Part::unit).unit <= Unit::month;
  std::vector<double> places;
  for (const Moment time : times) {
    if (time.local == kNoTime) continue;
    places.push_back(static_cast<double>(monthly ? Date::of(time.local).months() : time.local));
  }
  return regular_step(std::move(places)).has_value();
}

std::optional<TimeParts> TimeParts::make(const Frame& frame, std::vector<Part> parts,
                                         std::span<const Moment> dates, bool named) {
  if (parts.size() < (dates.empty() ? 2 : 1)) return std::nullopt;
  if (!named && !runs_its_course(frame, parts)) return std::nullopt;
  TimeParts made;
  made.parts = std::move(parts);
  const bool yearless = dates.empty() && !has_unit(made.parts, Unit::year);
  if (yearless && !named) return std::nullopt;
  if (!(yearless && made.read(frame, dates, 2001)) && !made.read(frame, dates, std::nullopt))
    return std::nullopt;
  const auto rises = [](const std::vector<Moment>& all) {
    return std::ranges::adjacent_find(all, std::greater_equal(), &Moment::local) == all.end();
  };
  if (dates.empty() && frame.rows > 300 && !rises(made.times)) {
    TimeParts typical = made;
    typical.typical_year = true;
    if ((typical.read(frame, dates, 2001) || typical.read(frame, dates, 2000)) &&
        rises(typical.times))
      made = std::move(typical);
  }
  return named || made.regular() ? std::optional(std::move(made)) : std::nullopt;
}

std::optional<TimeParts> TimeParts::find(const Frame& frame, const std::vector<std::size_t>& free,
                                         std::span<const Moment> dates, bool surely) {
  constexpr std::size_t kMostStarts = 4;
  std::optional<TimeParts> best =
      make(frame, named_parts(frame, free, !dates.empty()), dates, true);
  const auto complete = [&] { return best && best->parts.size() == free.size(); };
  if (surely && !complete()) best.reset();
  if (best && (complete() || is_clock(frame, best->parts.back().column))) return best;
  std::size_t tried = 0;
  for (std::size_t start = 0;
       start < (surely || !dates.empty() ? 1 : free.size()) && tried < kMostStarts; ++start) {
    for (const std::vector<Unit>& units : unit_sequences(!dates.empty())) {
      // Few columns are years, and many could be days.
      const std::size_t year = start + (std::ranges::find(units, Unit::year) - units.begin());
      if (dates.empty() && (year >= free.size() || !fits(frame, {free[year], Unit::year})))
        continue;
      std::vector<Part> parts;
      for (std::size_t k = 0; k < units.size() && start + k < free.size(); ++k) {
        const Part part{free[start + k], units[k]};
        const bool adjacent = surely || k == 0 || part.column == parts.back().column + 1;
        if (!adjacent || !fits(frame, part)) break;
        parts.push_back(part);
      }
      if (dates.empty() ? !has_unit(parts, Unit::year) : parts.empty()) continue;
      ++tried;
      for (; parts.size() > (best ? best->parts.size() : 0); parts.pop_back()) {
        if (surely && parts.size() < free.size()) break;
        if (auto made = make(frame, parts, dates, surely)) best = std::move(made);
      }
    }
  }
  return best;
}

std::optional<Part> TimeParts::restated(const Frame& frame, std::size_t column,
                                        std::span<const Moment> times) {
  constexpr std::size_t kFewestUnnamed = 24;
  const auto named = time_unit_named(frame.columns[column].name);
  if (!named && frame.rows < kFewestUnnamed) return std::nullopt;
  for (const Unit unit : {Unit::year, Unit::quarter, Unit::month, Unit::day_of_year, Unit::day,
                          Unit::hour, Unit::minute, Unit::second}) {
    std::size_t row = 0;
    const auto same = [&](double x) { return x == part_of(unit, times[row++].local, false); };
    if (frame.all_numbers(column, same) && (named == unit || !is_constant(frame, column)))
      return Part{column, unit};
  }
  return std::nullopt;
}

Cell TimeParts::spell(const Frame& frame, Part part, Ticks local, std::size_t example) {
  if (frame.columns[part.column].content == Content::word) {
    const std::vector<int> months = months_of_labels(frame.columns[part.column]);
    const auto month = std::ranges::find(months, Date::of(local).month);
    return {.column = part.column,
            .text = month != months.end()
                        ? frame.columns[part.column].labels[month - months.begin()]
                        : std::string(month_name(Date::of(local).month))};
  }
  if (!is_clock(frame, part.column))
    return number_cell(frame, part.column, part_of(part.unit, local, false));
  const std::string model = cell_label(frame.columns[part.column], example);
  const auto clock = Stamp::parse(model);
  return {.column = part.column,
          .text = clock ? clock->spell(local, true, true, !clock->unpadded_hour()) : ""};
}

Ticks TimeParts::spell(const Frame& frame, Ticks local, std::size_t example,
                       std::vector<Cell>& cells) const {
  const bool late = ends_at_24_ && local % kDay == 0;
  const Ticks midnight = floor_to(local, kDay) - (late ? kDay : 0);
  const Unit finest = std::ranges::max(parts, {}, &Part::unit).unit;
  for (const Part& part : parts) {
    if (frame.columns[part.column].type == FrameColumn::Type::labels) {
      cells.push_back(spell(frame, part, part.unit == Unit::month ? midnight : local, example));
      continue;
    }
    const bool of_day = part.unit >= Unit::hour || (finest == Unit::day_of_year && !late);
    double number = part_of(part.unit, of_day ? local : midnight, part.unit == finest);
    if (part.unit == Unit::year && typical_year)
      number = frame.columns[part.column].numbers[example];
    if (part.unit == Unit::hour && late) number = 24;
    if (part.unit == Unit::hour && packed_clock_)
      number = 100 * std::floor(number) + part_of(Unit::minute, local, false);
    cells.push_back(number_cell(frame, part.column, number));
  }
  return midnight;
}

}  // namespace tenfill::table
