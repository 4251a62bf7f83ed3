#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "io/formats/cf.hpp"
#include "table/stamp.hpp"

namespace tenfill::io {
namespace {

constexpr double kDaySeconds = 86400;
constexpr double kYearSeconds = 365.25 * kDaySeconds;
constexpr std::string_view kSince = " since ";

bool is_any_of(std::string word, std::initializer_list<std::string_view> words) {
  for (char& letter : word) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return std::ranges::find(words, word) != words.end();
}

/// The seconds in the unit of "hours since 1900-01-01"; 0 for any other units.
double unit_seconds(const std::string& units) {
  const std::size_t end = units.find(kSince);
  if (end == std::string::npos) return 0;
  const std::string unit = units.substr(0, end);
  if (is_any_of(unit, {"nanoseconds", "ns"})) return 1e-9;
  if (is_any_of(unit, {"microseconds", "us"})) return 1e-6;
  if (is_any_of(unit, {"milliseconds", "ms"})) return 1e-3;
  if (is_any_of(unit, {"seconds", "second", "secs", "sec", "s"})) return 1;
  if (is_any_of(unit, {"minutes", "minute", "mins", "min"})) return 60;
  if (is_any_of(unit, {"hours", "hour", "hrs", "hr", "h"})) return 3600;
  if (is_any_of(unit, {"days", "day", "d"})) return kDaySeconds;
  return is_any_of(unit, {"months", "month"}) ? kYearSeconds / 12 : 0;
}

bool strictly_monotonic(const Values& positions) {
  const double sign = positions.size() > 1 && positions[1] < positions[0] ? -1 : 1;
  for (std::size_t at = 1; at < positions.size(); ++at) {
    if (!(sign * (positions[at] - positions[at - 1]) > 0)) return false;
  }
  return !positions.empty() && std::isfinite(positions[0]);
}

/// The days, weeks and years that evenly spaced times hold at least twice. This goes by lengths
/// alone, so that it serves the calendars of climate models too.
std::vector<std::size_t> time_periods(const Values& times, double unit) {
  constexpr double kMonthsDiffer = 0.1;
  const auto count = static_cast<double>(times.size());
  const double step = std::abs(times[times.size() - 1] - times[0]) / (count - 1);
  for (std::size_t at = 1; at < times.size(); ++at) {
    if (std::abs(std::abs(times[at] - times[at - 1]) - step) > kMonthsDiffer * step) return {};
  }
  std::vector<std::size_t> periods;
  for (const double cycle : {kDaySeconds, 7 * kDaySeconds, kYearSeconds}) {
    const double steps = cycle / (step * unit);
    const double whole = std::round(steps);
    const bool fits = std::abs(steps - whole) < (cycle == kYearSeconds ? 0.02 * steps : 0.01);
    if (fits && whole >= 2 && 2 * whole <= count)
      periods.push_back(static_cast<std::size_t>(whole));
  }
  return periods;
}

/// ISO 8601 labels; empty unless the times are in today's calendar.
std::vector<std::string> date_labels(const Variable& coordinate, const Values& times, double unit) {
  constexpr double kMostSeconds = 7000 * kYearSeconds;
  constexpr int kFirstGregorianYear = 1583;
  const std::string& units = coordinate["units"].text;
  const std::string& calendar = coordinate["calendar"].text;
  const std::string origin = units.substr(units.find(kSince) + kSince.size());
  const auto stamp = table::Stamp::parse(origin);
  const auto start = stamp && stamp->has_date() ? stamp->moment(false) : std::nullopt;
  if (!start || unit > kDaySeconds || table::Date::of(start->local).year < kFirstGregorianYear ||
      !is_any_of(calendar, {"", "standard", "gregorian", "proleptic_gregorian"})) {
    return {};
  }
  std::vector<table::Moment> moments;
  bool clock = false;
  for (std::size_t at = 0; at < times.size(); ++at) {
    if (std::abs(times[at] * unit) > kMostSeconds) return {};
    const table::Ticks milliseconds = std::llround(times[at] * unit * 1e3);
    moments.push_back({start->local + milliseconds * (table::kSecond / 1000), start->offset});
    if (at > 0 && moments[at].local == moments[at - 1].local) return {};
    clock |= moments.back().local % table::kDay != 0;
  }
  std::vector<std::string> labels;
  for (const table::Moment moment : moments) labels.push_back(table::iso_text(moment, clock));
  return labels;
}

std::vector<std::string> number_labels(const Values& positions) {
  std::vector<std::string> labels;
  positions.visit([&](auto numbers) {
    for (const auto number : numbers) labels.push_back(fmt::format("{}", number));
  });
  return labels;
}

}  // namespace

Axis cf_axis(const std::string& name, std::size_t size, const Variable* coordinate,
             const Values& positions) {
  const Variable none;
  const Variable& about = coordinate != nullptr ? *coordinate : none;
  const std::string& units = about["units"].text;
  Axis axis{.size = size, .name = name, .labels = about.words};
  axis.time = units.find(kSince) != std::string::npos || about["axis"].text == "T" ||
              about["standard_name"].text == "time" || is_any_of(name, {"time"});
  const bool spatial = is_any_of(about["axis"].text, {"x", "y", "z"}) ||
                       is_any_of(name, {"lat", "latitude", "lon", "longitude", "depth"});
  if (positions.empty() && (axis.time || spatial)) axis.ordered = true;
  if (!strictly_monotonic(positions)) return axis;

  // Rising numbers without units may be no more than the ids of stations.
  if (axis.time || spatial || !units.empty()) axis.ordered = true;
  if (const double unit = unit_seconds(units); unit > 0) {
    if (size > 1) axis.periods = time_periods(positions, unit);
    axis.labels = date_labels(about, positions, unit);
  }
  if (axis.labels.empty()) axis.labels = number_labels(positions);
  return axis;
}

}  // namespace tenfill::io
