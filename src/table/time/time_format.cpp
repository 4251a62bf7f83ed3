#include "table/time/time_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <numeric>
#include <utility>

#include "table/levels.hpp"
#include "table/names.hpp"
#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// Past the year 9999 in seconds; it also keeps sums of times from overflowing.
constexpr double kLatestSecond = 2.5e11;
/// So many rows that their values alone, under any name, show them to be times.
constexpr std::size_t kTellingRows = 6;

int count_digits(double number) {
  return number >= 1 && number < 1e19 ? static_cast<int>(std::log10(number)) + 1 : 0;
}

/// YYYYMMDD, then maybe hours, minutes and seconds.
std::optional<Moment> unpacked_time(double number, int digits) {
  if (digits < 8 || digits > 14 || digits % 2 != 0 || number != std::floor(number))
    return std::nullopt;
  for (int k = digits; k < 14; k += 2) number *= 100;
  if (!(number >= 17e12 && number < 22e12)) return std::nullopt;
  const auto all = static_cast<Ticks>(number);
  const auto pair = [&](Ticks unit) { return static_cast<int>(all / unit % 100); };
  const Date date{static_cast<int>(all / 10'000'000'000), pair(100'000'000), pair(1'000'000)};
  if (!date.exists() || all % 1'000'000 > 240'000 || pair(100) > 59 || pair(1) > 60)
    return std::nullopt;
  return Moment{date.ticks() + pair(10'000) * kHour + pair(100) * kMinute + pair(1) * kSecond};
}

bool is_packed_month(double number) {
  const double month = std::fmod(number, 100);
  return number > 180000 && number < 220000 && month >= 1 && month <= 12 &&
         month == std::floor(month);
}

std::vector<double> numbers_in(const Frame& frame, std::size_t column) {
  std::vector<double> numbers(frame.rows);
  for (std::size_t row = 0; row < frame.rows; ++row)
    numbers[row] = frame.columns[column].numbers[row];
  return numbers;
}

/// Whether the numbers only rise or only fall. A few may be equal, as rounded times are.
bool runs_one_way(const Frame& frame, std::size_t column) {
  return std::ranges::any_of(std::array{1.0, -1.0}, [&](double sign) {
    double last = -HUGE_VAL;
    std::size_t ties = 0;
    return frame.all_numbers(column, [&](double number) {
      ties += last == sign * number ? 1 : 0;
      return std::exchange(last, sign * number) <= sign * number && 20 * ties <= frame.rows;
    });
  });
}

/// Times from 1980 to 2100, in seconds or in thousandths of them.
bool is_recent_epoch(double number) {
  for (int k = 0; k < 3 && number > 1e11; ++k) number /= 1000;
  return number >= 3e8 && number < 4.2e9;
}

}  // namespace

std::optional<double> regular_step(std::vector<double> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < 3) return std::nullopt;
  std::adjacent_difference(values.begin(), values.end(), values.begin());
  const auto steps = std::span(values).subspan(1);
  std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
  const double usual = steps[steps.size() / 2];
  const auto near = [&](double step) { return std::abs(step - usual) <= usual / 25; };
  if (10 * std::ranges::count_if(steps, near) < 7 * std::ssize(steps)) return std::nullopt;
  return usual;
}

std::optional<TimeFormat::Form> TimeFormat::form_of_numbers(const Frame& frame, std::size_t column,
                                                            bool surely) {
  const std::string& name = frame.columns[column].name;
  const bool unit_named = time_unit_named(name).has_value();
  const bool named = surely || named_as_time(name) || named_as_duration(name) || unit_named;
  if (!named && (frame.rows < kTellingRows || says_id(name))) return std::nullopt;
  const auto all = [&](auto holds) {
    return frame.all_numbers(column,
                             [&](double x) { return holds(x) || (surely && std::isnan(x)); });
  };
  const auto within = [&](double least, double most) {
    return all([&](double number) { return number >= least && number <= most; });
  };
  const auto has = [&](std::string_view word) { return folded(name).find(word) != name.npos; };
  const auto step = [&] { return regular_step(numbers_in(frame, column)).value_or(0); };
  const auto varies = [&] { return frame.range(column).first < frame.range(column).second; };
  if (all([](double x) { return unpacked_time(x, count_digits(x)).has_value(); }) &&
      (named || varies()))
    return Form::packed;
  if (all(is_packed_month) && (has("dat") || has("month") || step() > 0)) return Form::year_month;
  const bool years = has("year") || has("jahr") || time_unit_named(name) == TimeUnit::year;
  if ((years ? within(1000, 2999)
             : within(1800, 2200) && step() == 1 && (named || runs_one_way(frame, column))) &&
      frame.is_whole(column, surely)) {
    return Form::year;
  }
  if (!named)
    return all(is_recent_epoch) && step() >= 10 ? std::optional(Form::epoch) : std::nullopt;
  if (has("dat") && within(10'000, 80'000)) return Form::serial;
  if (within(1e8, 5e18)) return Form::epoch;
  if (!within(-kLatestSecond, kLatestSecond)) return std::nullopt;
  if (surely || runs_one_way(frame, column)) return Form::count;
  if (frame.rows < 2 * kTellingRows || step() == 0) return std::nullopt;
  return levels_of(frame.columns[column], frame.rows).size() == frame.rows
             ? std::optional(Form::count)
             : std::nullopt;
}

std::optional<TimeFormat> TimeFormat::find(const Frame& frame, std::size_t column,
                                           std::optional<bool> day_first, bool surely) {
  const FrameColumn& source = frame.columns[column];
  TimeFormat time;
  time.column = column;
  time.mark_ = source.style.mark;
  time.day_first_ = day_first;
  if (source.type == FrameColumn::Type::times) {
    time.form_ = Form::typed;
  } else if (source.content == Content::number) {
    const auto form = form_of_numbers(frame, column, surely);
    if (!form) return std::nullopt;
    time.form_ = *form;
    const double most = frame.range(column).second;
    time.digits_ = count_digits(most);
    for (double rest = most; form == Form::epoch && rest > 1e11 && time.per_second_ < 1e9;
         rest /= 1000)
      time.per_second_ *= 1000;
  } else if (source.content == Content::date || surely) {
    time.learn_spelling(source);
  } else {
    return std::nullopt;
  }
  return time;
}

TimeFormat TimeFormat::of_pattern(std::size_t column, std::string pattern) {
  TimeFormat time;
  time.column = column;
  time.form_ = Form::pattern;
  time.pattern_ = std::move(pattern);
  return time;
}

std::optional<Index> TimeFormat::learn_spelling(const FrameColumn& source) {
  constexpr std::size_t kLabelsForPadding = 500;
  std::optional<Index> open;
  bool dotted = false;
  bool either = false;
  for (Index k = 0; k < source.labels.size() && (k < kLabelsForPadding || (either && !day_first_));
       ++k) {
    const auto stamp = Stamp::parse(trimmed(source.labels[k]));
    if (!stamp) continue;
    pad_date_ = pad_date_ && !stamp->unpadded_date();
    pad_hour_ = pad_hour_ && !stamp->unpadded_hour();
    if (day_first_ || !stamp->either_order()) continue;
    either = true;
    dotted = stamp->dotted();
    const auto by_day = stamp->moment(true);
    const auto by_month = stamp->moment(false);
    if (!by_day || !by_month) {
      day_first_ = by_day.has_value();
    } else if (by_day->local != by_month->local && !open) {
      open = k;
    }
  }
  if (!day_first_ && (!either || dotted)) day_first_ = true;
  return day_first_ ? std::nullopt : open;
}

void TimeFormat::settle(const Frame& frame) {
  if (!open()) return;
  const FrameColumn& source = frame.columns[column];
  if (const auto label = learn_spelling(source)) {
    frame.fail(std::ranges::find(source.codes, *label) - source.codes.begin(), column,
               fmt::format("{} may have the day or the month first, and no other date settles "
                           "that; add --day-first or --month-first",
                           shown(source.labels[*label])));
  }
}

std::optional<Moment> TimeFormat::of_number(double number) const {
  if (form_ == Form::packed) return unpacked_time(number, count_digits(number));
  if (form_ == Form::serial) {
    if (!(number >= 0 && number < 2e6)) return std::nullopt;
    return Moment{floor_to(from_serial(number, kSerialEpoch1900) + kSecond / 2, kSecond)};
  }
  if (form_ == Form::year || form_ == Form::year_month) {
    if (form_ == Form::year) number = 100 * number + 1;
    if (!(number > 0 && number < 1e6)) return std::nullopt;
    const Date date{static_cast<int>(number) / 100, static_cast<int>(number) % 100, 1};
    return date.exists() ? std::optional(Moment{date.ticks()}) : std::nullopt;
  }
  const double seconds = number / static_cast<double>(per_second_);
  if (!(std::abs(seconds) < kLatestSecond)) return std::nullopt;
  return Moment{static_cast<Ticks>(seconds * kSecond + std::copysign(0.5, seconds))};
}

std::optional<Moment> TimeFormat::parse(std::string_view text) const {
  if (form_ == Form::pattern) {
    const std::string whole(text);
    std::tm parts{.tm_mday = 1, .tm_year = 70};
    const char* end = strptime(whole.c_str(), pattern_.c_str(), &parts);
    const Date date{parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday};
    if (end == nullptr || *end != '\0' || !date.exists()) return std::nullopt;
    const Ticks clock = parts.tm_hour * kHour + parts.tm_min * kMinute + parts.tm_sec * kSecond;
    return Moment{date.ticks() + clock, parts.tm_gmtoff * kSecond};
  }
  if (form_ <= Form::text) {
    const auto stamp = Stamp::parse(text);
    return stamp && stamp->has_date() ? stamp->moment(day_first_.value_or(true)) : std::nullopt;
  }
  double number = 0;
  if (parse_plain(text, mark_, number) || parse_plain(text, '.', number)) return of_number(number);
  const auto numeral = parse_numeral(text, mark_);
  return numeral ? of_number(numeral->value) : std::nullopt;
}

std::string TimeFormat::fault(std::string_view text) const {
  if (text.empty()) return "the time is missing";
  if (form_ == Form::pattern)
    return fmt::format("{} does not match --time-format {}", shown(text), shown(pattern_));
  const auto stamp = Stamp::parse(text);
  if (!stamp || !stamp->either_order()) return shown(text) + " is not a date or time";
  return fmt::format("{} is not a date with the {} first", shown(text),
                     day_first_.value_or(true) ? "day" : "month");
}

std::vector<Moment> TimeFormat::read(const Frame& frame) const {
  const FrameColumn& source = frame.columns[column];
  const Moment none{kNoTime};
  std::vector<Moment> parsed;
  for (const std::string& label : source.labels)
    parsed.push_back(parse(trimmed(label)).value_or(none));
  const std::vector<Moment>& distinct = source.labels.empty() ? source.times : parsed;
  std::vector<Moment> times(frame.rows, none);
  for (std::size_t row = 0; row < frame.rows; ++row) {
    if (source.is_gap(row)) continue;
    times[row] = source.type != FrameColumn::Type::numbers ? distinct[source.codes[row]]
                 : form_ == Form::pattern ? parse(cell_label(source, row)).value_or(none)
                                          : of_number(source.numbers[row]).value_or(none);
  }
  return times;
}

double TimeFormat::to_number(Ticks local) const {
  const Date date = Date::of(local);
  if (form_ == Form::year) return date.year;
  if (form_ == Form::year_month) return 100 * date.year + date.month;
  if (form_ == Form::serial) return std::round(to_serial(local, kSerialEpoch1900) * 1e8) / 1e8;
  if (form_ != Form::packed)
    return static_cast<double>(static_cast<long double>(local) * per_second_ / kSecond);
  const Ticks clock = local - floor_to(local, kDay);
  Ticks all = (Ticks{100} * date.year + date.month) * 100 + date.day;
  const Ticks pairs[] = {clock / kHour, clock / kMinute % 60, clock / kSecond % 60};
  for (int k = 8; k < digits_; k += 2) all = 100 * all + pairs[k / 2 - 4];
  return static_cast<double>(all);
}

Cell TimeFormat::spell(Moment time, std::string_view example) const {
  Cell cell{.column = column, .time = time};
  if (form_ == Form::pattern) {
    const auto seconds = static_cast<std::time_t>(floor_to(time.local, kSecond) / kSecond);
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    parts.tm_gmtoff = time.offset / kSecond;
    cell.text.resize(4 * pattern_.size() + 64);
    cell.text.resize(std::strftime(cell.text.data(), cell.text.size(), pattern_.c_str(), &parts));
    if (double number = 0; parse_plain(cell.text, '.', number)) cell.number = number;
  } else if (form_ <= Form::text) {
    const auto stamp = Stamp::parse(example);
    if (stamp)
      cell.text = stamp->spell(time.local, day_first_.value_or(true), pad_date_, pad_hour_);
    // A midnight may have been written without its time of day.
    const auto again = parse(cell.text);
    if (!again || std::abs(again->local - time.local) >= kMinute)
      cell.text = iso_text({time.local}, false);
  } else {
    cell.number = to_number(time.local);
    cell.text = NumberStyle{.mark = mark_}.exact(cell.number);
  }
  return cell;
}

}  // namespace tenfill::table
