#include "io/table/time_column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// Past the year 9999 in seconds; it also keeps sums of times from overflowing.
constexpr double kLatestSecond = 2.5e11;

bool is_packed_date(double number) {
  const std::string digits = fmt::format("{:.0f}", number);
  return (digits.starts_with("19") || digits.starts_with("20")) && digits.size() >= 8 &&
         Stamp::parse(digits);
}

bool is_packed_month(double number) {
  const double month = std::fmod(number, 100);
  return number > 180000 && number < 220000 && month >= 1 && month <= 12;
}

}  // namespace

std::optional<TimeColumn::Form> TimeColumn::form_of_numbers(const Column& column, bool surely) {
  const auto within = [&](double least, double most) {
    return column.least >= least && column.most <= most;
  };
  const bool named = column.named_as_time();
  const std::string name = folded(column.name);
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  if (!surely && (!named || column.gaps > 0)) return std::nullopt;
  if (column.whole && is_packed_date(column.least) && is_packed_date(column.most))
    return Form::text;
  if (column.whole && is_packed_month(column.least) && is_packed_month(column.most) &&
      (has("dat") || has("month"))) {
    return Form::year_month;
  }
  if (column.whole && within(1000, 2999) && (has("year") || has("jahr"))) return Form::year;
  if (has("dat") && within(10'000, 80'000)) return Form::serial;
  if (surely || within(1e8, 5e18)) return Form::epoch;
  if (column.monotone && within(-kLatestSecond, kLatestSecond)) return Form::count;
  return std::nullopt;
}

std::optional<TimeColumn> TimeColumn::find(const Table& table, std::size_t column,
                                           std::optional<bool> day_first, bool surely) {
  const Column& found = table.columns[column];
  TimeColumn time;
  time.column = column;
  time.mark_ = table.sheet->typed ? '.' : found.style.mark;
  if (found.kind == Content::number) {
    const auto form = form_of_numbers(found, surely);
    if (!form) return std::nullopt;
    time.form_ = *form;
    for (double most = found.most; most > 1e11 && time.per_second_ < 1e9; most /= 1000) {
      time.per_second_ *= 1000;
    }
  } else if (found.kind == Content::date || surely) {
    time.learn_spelling(table, day_first);
  } else {
    return std::nullopt;
  }
  return time;
}

void TimeColumn::learn_spelling(const Table& table, std::optional<bool> day_first) {
  constexpr std::size_t kRowsForPadding = 500;
  BodyReader body(table, {column});
  std::optional<Row> open;
  bool dotted = false;
  bool either = false;
  Row row;
  for (std::size_t seen = 0; (seen < kRowsForPadding || (either && !day_first)) && body.next(row);
       ++seen) {
    const auto stamp = Stamp::parse(row.text(column));
    if (!stamp) continue;
    pad_date_ = pad_date_ && !stamp->unpadded_date();
    pad_hour_ = pad_hour_ && !stamp->unpadded_hour();
    if (day_first || !stamp->either_order()) continue;
    either = true;
    dotted = stamp->dotted();
    const auto by_day = stamp->moment(true);
    const auto by_month = stamp->moment(false);
    if (!by_day || !by_month) {
      day_first = by_day.has_value();
    } else if (by_day->local != by_month->local && !open) {
      open = row;
    }
  }
  if (!day_first && open && !dotted) {
    table.fail(open->begin, column,
               fmt::format("{} may have the day or the month first, and no other date settles "
                           "that; add --day-first or --month-first",
                           shown(open->text(column))));
  }
  day_first_ = day_first.value_or(true);
}

std::optional<Moment> TimeColumn::parse(std::string_view text, char mark) const {
  if (form_ == Form::text) {
    const auto stamp = Stamp::parse(text);
    return stamp && stamp->has_date() ? stamp->moment(day_first_) : std::nullopt;
  }
  double number = 0;
  if (!parse_plain(text, mark, number)) {
    const auto numeral = parse_numeral(text, mark);
    number = numeral ? numeral->value : NAN;
  }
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

Moment TimeColumn::read(const Table& table, std::size_t offset, std::string_view field) const {
  const bool plain_field = !field.empty() && is_digit(field.front()) && is_digit(field.back());
  const std::string_view text = plain_field ? field : bare(field);
  if (const auto moment = parse(text, table.mark_of(field, column))) return *moment;
  const auto stamp = Stamp::parse(text);
  if (text.empty()) table.fail(offset, column, "the time is missing");
  table.fail(offset, column,
             shown(text) + (!stamp || !stamp->either_order() ? " is not a date or time"
                            : day_first_                     ? " is not a date with the day first"
                                         : " is not a date with the month first"));
}

std::string TimeColumn::spell(Ticks local, std::string_view example) const {
  const Date date = Date::of(local);
  if (form_ == Form::year) return std::to_string(date.year);
  if (form_ == Form::year_month) return std::to_string(100 * date.year + date.month);
  if (form_ == Form::text) {
    const auto stamp = Stamp::parse(example);
    const std::string text = stamp ? stamp->spell(local, day_first_, pad_date_, pad_hour_) : "";
    // A midnight may have been written without its time of day.
    const auto again = parse(text, mark_);
    return again && std::abs(again->local - local) < kMinute ? text : iso_text({local}, false);
  }
  const long double seconds = static_cast<long double>(local) / kSecond;
  std::string number =
      form_ == Form::serial
          ? fmt::format("{:.13g}", to_serial(local, kSerialEpoch1900))
          : fmt::format("{:.{}g}", seconds * per_second_, per_second_ > 1 ? 19 : 16);
  std::ranges::replace(number, '.', mark_);
  return number;
}

}  // namespace tenfill::table
