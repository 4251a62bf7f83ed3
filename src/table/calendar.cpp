#include "table/calendar.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace tenfill::table {
namespace {

std::chrono::year_month_day civil(const Date& date) {
  return std::chrono::year(date.year) / date.month / date.day;
}

}  // namespace

Date Date::of(Ticks ticks) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(floor_to(ticks, kDay) / kDay))};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

Date Date::of_month(Ticks months) {
  const Ticks january = floor_to(months, 12);
  return {static_cast<int>(january / 12), static_cast<int>(months - january) + 1, 1};
}

bool Date::exists() const { return month >= 1 && month <= 12 && day <= 31 && civil(*this).ok(); }

Ticks Date::ticks() const {
  return std::chrono::sys_days(civil(*this)).time_since_epoch().count() * kDay;
}

std::string iso_text(Moment moment, bool clock) {
  const Date date = Date::of(moment.local);
  const Ticks time = moment.local - floor_to(moment.local, kDay);
  // A long table has a label for each of its times, and a format string takes five times as long.
  char digits[] = "0000-00-00 00:00:00";
  int at = 0;
  for (const Ticks pair :
       {Ticks{date.year / 100 % 100}, Ticks{date.year % 100}, Ticks{date.month}, Ticks{date.day},
        time / kHour, time / kMinute % 60, time / kSecond % 60}) {
    digits[at] = static_cast<char>('0' + std::abs(pair) / 10);
    digits[at + 1] = static_cast<char>('0' + std::abs(pair) % 10);
    at += at == 0 ? 2 : 3;
  }
  if (!clock && time == 0 && moment.offset == 0) return {digits, 10};
  std::string text = digits;
  if (time % kSecond != 0) text += fmt::format(".{:06}", time % kSecond);
  if (moment.offset == 0) return text;
  const Ticks minutes = std::abs(moment.offset) / kMinute;
  return text +
         fmt::format("{}{:02}:{:02}", moment.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

Bin::Bin(std::string_view name) {
  if (name == "year") months_ = 12;
  if (name == "quarter") months_ = 3;
  if (name == "month") months_ = 1;
  if (name == "week") length_ = kWeek;
  if (name == "hour") length_ = kHour;
  if (name == "minute") length_ = kMinute;
  if (name == "second") length_ = kSecond;
}

Ticks Bin::start(Ticks local) const {
  if (months_ > 0) return Date::of_month(floor_to(Date::of(local).months(), months_)).ticks();
  if (length_ == kWeek) return floor_to(local, kDay) - weekday_of(local) * kDay;
  return floor_to(local, length_);
}

std::string Bin::label(Ticks start) const {
  const std::string text = iso_text({start}, length_ < kDay);
  return months_ == 0 ? text : text.substr(0, months_ == 12 ? 4 : 7);
}

Ticks from_serial(double days, Ticks epoch) {
  return epoch + std::llround(days * (kDay / 1000.0)) * 1000;
}

double to_serial(Ticks ticks, Ticks epoch) { return static_cast<double>(ticks - epoch) / kDay; }

}  // namespace tenfill::table
