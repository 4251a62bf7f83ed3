#include "io/formats/cf_time.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::io {
namespace {

using table::is_among;

constexpr double kDaySeconds = 86400;
constexpr double kGregorianDays = 365.2425;
constexpr double kJulianDays = 365.25;
/// Beyond this, a time in microseconds or a year of four digits could overflow.
constexpr double kFarthestSeconds = 7000 * kGregorianDays * kDaySeconds;

double calendar_days(const std::string& calendar) {
  if (is_among(calendar, "360_day")) return 360;
  if (is_among(calendar, "noleap|no_leap|365_day")) return 365;
  if (is_among(calendar, "all_leap|366_day")) return 366;
  return is_among(calendar, "julian") ? kJulianDays : kGregorianDays;
}

double fixed_unit_seconds(const std::string& unit) {
  if (is_among(unit, "nanoseconds|ns")) return 1e-9;
  if (is_among(unit, "microseconds|us")) return 1e-6;
  if (is_among(unit, "milliseconds|ms")) return 1e-3;
  if (is_among(unit, "seconds|second|secs|sec|s")) return 1;
  if (is_among(unit, "minutes|minute|mins|min")) return 60;
  if (is_among(unit, "hours|hour|hrs|hr|h")) return 3600;
  if (is_among(unit, "weeks|week")) return 7 * kDaySeconds;
  return is_among(unit, "days|day|d") ? kDaySeconds : 0;
}

/// Year, month, day, hour, minute and second. The date need not exist in today's calendar.
std::array<double, 6> origin_parts(std::string origin) {
  std::array<double, 6> parts{1970, 1, 1, 0, 0, 0};
  for (std::size_t at = 1; at < origin.size(); ++at) {
    if (origin[at] == '-' || origin[at] == ':' || origin[at] == 'T') origin[at] = ' ';
  }
  std::istringstream numbers(origin);
  double number = 0;
  for (std::size_t k = 0; k < parts.size() && numbers >> number; ++k) {
    parts.at(k) = std::clamp(number, -9999.0, 9999.0);
  }
  return parts;
}

/// The whole number of months that a step is, or 0.
long months_in(double step, double year) {
  const double months = 12 * step / year;
  return months > 0.9 && months < 1e6 && std::abs(months - std::round(months)) < 0.085
             ? std::lround(months)
             : 0;
}

}  // namespace

double usual_step(const Values& positions) {
  std::vector<double> steps;
  for (std::size_t at = 1; at < positions.size(); ++at) {
    steps.push_back(std::abs(positions[at] - positions[at - 1]));
  }
  if (steps.empty()) return 1;
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  // The mean of the steps like it is free of the rounding in each.
  double sum = 0;
  double count = 0;
  for (const double step : steps) {
    if (std::abs(step - *middle) > 0.1 * *middle) continue;
    sum += step;
    count += 1;
  }
  return sum / count;
}

std::optional<CfTime> CfTime::of(const FileVariable& coordinate) {
  constexpr std::string_view kSince = " since ";
  const std::string& units = coordinate["units"].text;
  const std::size_t since = units.find(kSince);
  if (since == std::string::npos) return std::nullopt;
  const std::string& calendar = coordinate["calendar"].text;
  const std::string unit = units.substr(0, since);
  const std::string origin = units.substr(since + kSince.size());
  CfTime time;
  time.year_ = calendar_days(calendar);
  time.unit_ = fixed_unit_seconds(unit);
  time.nominal_ = time.unit_ == 0;
  if (is_among(unit, "months|month")) time.unit_ = time.year_ * kDaySeconds / 12;
  if (is_among(unit, "years|year|common_years")) time.unit_ = time.year_ * kDaySeconds;
  if (time.unit_ == 0) return std::nullopt;

  const auto [year, month, day, hour, minute, second] = origin_parts(origin);
  // The standard calendar is Julian before 15 October 1582, and 13 days behind it by 1970.
  const bool julian = time.year_ == kGregorianDays && !is_among(calendar, "proleptic_gregorian") &&
                      std::tuple(year, month, day) < std::tuple(1582.0, 10.0, 15.0);
  CfTime counting = time;
  if (julian) counting.year_ = kJulianDays;
  const double days = counting.month_start(std::lround(12 * year + month - 1)) + (julian ? 13 : 0);
  time.origin_ = (days + day - 1) * kDaySeconds + hour * 3600 + minute * 60 + second;
  const auto stamp = table::Stamp::parse(origin);
  if (const auto start = stamp && stamp->has_date() ? stamp->moment(false) : std::nullopt) {
    time.zone_ = static_cast<double>(start->offset) / table::kSecond;
  }
  return time;
}

double CfTime::month_start(long months) const {
  constexpr std::array kBefore{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const double year = std::floor(static_cast<double>(months) / 12);
  const auto month = static_cast<std::size_t>(months - 12 * static_cast<long>(year));
  if (year_ == 360) return 360 * (year - 1970) + 30 * static_cast<double>(month);
  const auto leap_days_up_to = [&](double last) {
    if (year_ == 365 || year_ == 366) return (year_ - 365) * last;
    const double skipped = std::floor(last / 100) - std::floor(last / 400);
    return std::floor(last / 4) - (year_ == kJulianDays ? 0 : skipped);
  };
  return 365 * (year - 1970) + kBefore.at(month) + leap_days_up_to(month < 2 ? year - 1 : year) -
         leap_days_up_to(1969);
}

std::vector<std::string> CfTime::dates(const Values& times) const {
  constexpr long kFirstGregorianMonth = 12L * 1583;
  if (nominal_ || year_ != kGregorianDays) return {};
  std::vector<table::Moment> moments;
  bool clock = false;
  for (std::size_t at = 0; at < times.size(); ++at) {
    const double time = seconds(times[at]);
    if (time > kFarthestSeconds || time < month_start(kFirstGregorianMonth) * kDaySeconds)
      return {};
    moments.push_back(
        {std::llround(time * 1e3) * (table::kSecond / 1000), std::llround(zone_) * table::kSecond});
    if (at > 0 && moments[at].local == moments[at - 1].local) return {};
    clock |= moments.back().local % table::kDay != 0;
  }
  std::vector<std::string> labels;
  for (const table::Moment moment : moments) labels.push_back(table::iso_text(moment, clock));
  return labels;
}

void CfTime::describe(const Values& times, Axis& axis) const {
  // Months differ in length by less than this, and rounded times by less still.
  constexpr double kNearlyWhole = 0.12;
  axis.labels = dates(times);
  if (times.size() < 2) return;
  const double year = year_ * kDaySeconds;
  double step = usual_step(times) * unit_;
  if (step > 1) step = std::round(step * 1e3) / 1e3;
  if (const long months = months_in(step, year); months > 0) {
    step = static_cast<double>(months) * year / 12;
  }
  // Times that fall have the cycles of their mirror image.
  const double start = times[1] > times[0] ? seconds(times[0]) : -seconds(times[0]);
  axis.clock = Clock{start, step, year};
  std::vector<double> places{0};
  bool even = true;
  for (std::size_t at = 1; at < times.size(); ++at) {
    double steps = std::abs(times[at] - times[at - 1]) * unit_ / step;
    if (steps > 0.5 && std::abs(steps - std::round(steps)) < kNearlyWhole)
      steps = std::round(steps);
    even &= steps == 1;
    places.push_back(places.back() + steps);
  }
  if (!even) axis.coordinates = std::move(places);
}

std::vector<double> CfTime::next_months(const Values& times, std::size_t steps) const {
  constexpr std::size_t kRecent = 12;
  const std::size_t last = times.size() - 1;
  const long months = months_in(usual_step(times) * unit_, year_ * kDaySeconds);
  if (nominal_ || months == 0 || last == 0 || times[last] < times[0] ||
      std::abs(seconds(times[last])) > kFarthestSeconds ||
      std::abs(seconds(times[0])) > kFarthestSeconds) {
    return {};
  }
  const auto day_of = [&](std::size_t at) { return seconds(times[at]) / kDaySeconds; };
  const auto month_of = [&](std::size_t at) {
    long month = std::lround(12 * (1970 + day_of(at) / year_)) + 2;
    while (month_start(month) > day_of(at) + 1e-6) --month;
    return month;
  };
  // Stamps keep their distance from the start of their months, from the end or from the middle.
  for (const double share : {0.0, 1.0, 0.5}) {
    const auto anchor = [&](long month) {
      return std::lerp(month_start(month), month_start(month + 1), share);
    };
    const double offset = day_of(last) - anchor(month_of(last));
    bool kept = true;
    for (std::size_t at = last - std::min(last, kRecent); at < last; ++at) {
      kept &= std::abs(day_of(at) - anchor(month_of(at)) - offset) < 0.01;
    }
    if (!kept) continue;
    std::vector<double> next;
    for (long month = month_of(last) + months; next.size() < steps; month += months) {
      next.push_back(((anchor(month) + offset) * kDaySeconds - origin_) / unit_);
    }
    return next;
  }
  return {};
}

}  // namespace tenfill::io
