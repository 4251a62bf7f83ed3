#include "table/time/time_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

using Order = std::vector<std::size_t>;

/// A week has five of them.
constexpr double kWorkingDaySeconds = 7.0 * 86400 / 5;

Ticks working_days(Ticks local) {
  return floor_to(local + 3 * kDay, kWeek) / kWeek * 5 + std::min(weekday_of(local), 4);
}

/// Equal times keep the order of the file, read from its earlier end.
Order time_order(const std::vector<Ticks>& ticks) {
  Order order(ticks.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::is_sorted(ticks)) return order;
  if (ticks.front() > ticks.back()) std::ranges::reverse(order);
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return ticks[k]; });
  return order;
}

bool may_change_clocks(Ticks local) {
  const Ticks hour = (local - floor_to(local, kDay)) / kHour;
  const int month = Date::of(local).month;
  return hour >= 1 && hour <= 3 && (month == 3 || month == 4 || (month >= 9 && month <= 11));
}

/// Turns wall-clock times into true ones where an hour repeats: its second pass and all later
/// times move an hour on. A file that shows this also skips an hour in spring, which is closed.
/// Returns the number of other repeats.
std::size_t undo_clock_changes(std::vector<Ticks>& ticks, const Order& order) {
  std::vector<Ticks> moved = ticks;
  std::size_t repeats = 0;
  Ticks shift = 0;
  bool within_repeat = false;
  bool changed = false;
  for (std::size_t k = 1; k < order.size(); ++k) {
    const Ticks before = ticks[order[k - 1]];
    const Ticks now = ticks[order[k]];
    const Ticks hour = floor_to(now, kHour);
    if (within_repeat && hour != floor_to(before, kHour)) {
      shift += kHour;
      within_repeat = false;
    }
    const bool again =
        now == before && (k < 2 || ticks[order[k - 2]] != now) && may_change_clocks(now);
    within_repeat = within_repeat || again;
    changed = changed || again;
    repeats += now == before && !again ? 1 : 0;
    if (floor_to(before, kHour) == hour - 2 * kHour && weekday_of(now) == 6 &&
        may_change_clocks(hour - kHour)) {
      shift -= kHour;
    }
    moved[order[k]] += shift + (again ? kHour : 0);
  }
  if (changed && repeats <= order.size() / 10) ticks = std::move(moved);
  return repeats;
}

/// The unit in which a series has an even step: months, working days or plain time.
class Pace {
 public:
  Pace(std::span<const Moment> times, bool calendar) : calendar_(calendar) {
    const Ticks clock = times[0].local - floor_to(times[0].local, kDay);
    const auto all = [&](auto holds) {
      return std::ranges::all_of(times, [&](Moment time) { return holds(time.local); });
    };
    if (!calendar || !all([&](Ticks time) { return time - floor_to(time, kDay) == clock; })) return;
    const int day = Date::of(times[0].local).day;
    month_ends_ = all([](Ticks time) { return Date::of(time + kDay).day == 1; });
    monthly_ =
        month_ends_ || (day <= 28 && all([&](Ticks time) { return Date::of(time).day == day; }));
    const auto on = [&](int weekday) {
      return !all([&](Ticks t) { return weekday_of(t) != weekday; });
    };
    working_ = !monthly_ && times.size() >= 10 && !on(5) && !on(6) && on(0) && on(1) && on(4);
  }

  /// A time's position in the unit; `exact` is the time without clock changes.
  [[nodiscard]] Ticks position(Moment time, Ticks exact) const {
    if (monthly_) return Date::of(time.local).months();
    return working_ ? working_days(time.local) : exact;
  }

  [[nodiscard]] double seconds(Ticks units) const {
    const double unit = monthly_ ? Clock().year / 12 : kWorkingDaySeconds;
    return monthly_ || working_ ? static_cast<double>(units) * unit
                                : static_cast<double>(units) / kSecond;
  }

  [[nodiscard]] Moment after(Moment time, Ticks units) const {
    if (monthly_) {
      const Ticks months = Date::of(time.local + (month_ends_ ? kDay : 0)).months();
      units = Date::of_month(months + units).ticks() - Date::of_month(months).ticks();
    } else if (working_) {
      units = (units + (weekday_of(time.local) + units) / 5 * 2) * kDay;
    }
    return {time.local + units, time.offset};
  }

  /// Lengths of days, weeks or years, in steps.
  [[nodiscard]] std::vector<std::size_t> periods(Ticks step) const {
    std::vector<std::size_t> lengths;
    if (!calendar_) return lengths;
    for (const Ticks cycle : monthly_   ? std::vector<Ticks>{12}
                             : working_ ? std::vector<Ticks>{5}
                                        : std::vector<Ticks>{kDay, kWeek}) {
      const double steps = static_cast<double>(cycle) / static_cast<double>(step);
      if (steps > 1.5 && std::abs(steps - std::round(steps)) < 0.1)
        lengths.push_back(std::lround(steps));
    }
    return lengths;
  }

  [[nodiscard]] std::string name(Ticks step) const {
    const auto counted = [](double count, std::string_view unit) {
      return fmt::format("{:g} {}{}", count, unit, count == 1 ? "" : "s");
    };
    const auto size = static_cast<double>(step);
    if (!calendar_) return fmt::format("{:g}", size / kSecond);
    if (monthly_ || working_) return counted(size, monthly_ ? "month" : "working day");
    for (const auto& [length, unit] :
         {std::pair{kDay, "day"}, {kHour, "hour"}, {kMinute, "minute"}}) {
      if (step % length == 0) return counted(size / static_cast<double>(length), unit);
    }
    return counted(size / kSecond, "second");
  }

 private:
  bool calendar_;
  bool monthly_ = false;
  bool month_ends_ = false;
  bool working_ = false;
};

/// The usual short gap, if nine gaps in ten are near a multiple of it; else 0.
Ticks even_step(std::vector<Ticks> gaps) {
  std::erase(gaps, 0);
  if (gaps.empty()) return 0;
  if (!std::ranges::is_sorted(gaps)) std::ranges::sort(gaps);
  const auto low = gaps.begin() + std::ssize(gaps) / 10;
  const auto high = std::upper_bound(low, gaps.end(), *low + *low / 2);
  Ticks step = *(low + (high - low) / 2);
  // A logger's clock wavers; its step is meant to be round.
  for (const Ticks unit : {kMinute, kSecond}) {
    const Ticks round = floor_to(step + unit / 2, unit);
    if (step > kSecond / 2 && std::abs(round - step) < step / 100) step = round;
  }
  const auto near = std::ranges::count_if(gaps, [&](Ticks gap) {
    return gap > step / 2 && std::min(gap % step, step - gap % step) <= step / 5;
  });
  return 10 * near >= 9 * std::ssize(gaps) ? step : 0;
}

/// The time on the short side of a hole that dwarfs the data and cuts next to nothing off an
/// otherwise close series.
std::optional<std::size_t> find_stray(const std::vector<Ticks>& skipped, const Order& order) {
  const auto longest = std::ranges::max_element(skipped);
  const std::size_t before = longest - skipped.begin() + 1;
  const std::size_t fewer = std::min(before, order.size() - before);
  const bool sparse =
      std::accumulate(skipped.begin(), skipped.end(), -*longest) > std::ssize(order);
  if (sparse || *longest <= 10 * std::ssize(order) + 5000 || fewer > order.size() / 100 + 1)
    return std::nullopt;
  return order[before == fewer ? before - 1 : before];
}

/// Shortens or drops the holes as `holes` asks.
void limit_holes(std::vector<Ticks>& skipped, Holes holes, std::vector<std::size_t> periods,
                 TimeGrid& grid) {
  const auto total = [&] { return std::accumulate(skipped.begin(), skipped.end(), 0.0); };
  const double allowed = holes == Holes::none ? 0 : 3.0 * static_cast<double>(skipped.size()) + 200;
  if (holes == Holes::all && !grid.stray) {
    const double most = 100.0 * static_cast<double>(skipped.size() + 1) + 100'000;
    if (total() <= most) return;
    throw InputError(
        fmt::format("--complete-time would add {:.0f} times {} apart, and the limit here is "
                    "{:.0f}; look for a wrong date",
                    total(), grid.step, most));
  }
  if (total() <= allowed) return;
  grid.shortened = true;
  // Whole cycles are cut out, so that the times after a hole keep their phase.
  while (!periods.empty() && periods.back() > skipped.size()) periods.pop_back();
  const Ticks cycle = periods.empty() ? 1 : static_cast<Ticks>(periods.back());
  for (Ticks& run : skipped) run = std::min(run, cycle + run % cycle);
  const bool scattered = 2 * std::ranges::count(skipped, 0) < std::ssize(skipped);
  if (total() > allowed || scattered) std::ranges::fill(skipped, 0);
}

Ticks median_gap(std::vector<Ticks> gaps) {
  std::erase(gaps, 0);
  if (gaps.empty()) return 0;
  std::ranges::nth_element(gaps, gaps.begin() + std::ssize(gaps) / 2);
  return gaps[gaps.size() / 2];
}

void add_horizon(TimeGrid& grid, const Pace& pace, Ticks step, std::size_t horizon) {
  constexpr double kLongestSeconds = 1e11;
  constexpr std::size_t kMostSteps = 10'000'000;
  if (horizon == 0) return;
  if (step == 0) throw InputError("--horizon needs two different times, to know the step");
  if (horizon > kMostSteps || pace.seconds(step) * static_cast<double>(horizon) > kLongestSeconds) {
    throw InputError(fmt::format("--horizon {} is too far ahead", horizon));
  }
  const Moment last = grid.moments.back();
  for (std::size_t k = 1; k <= horizon; ++k) {
    grid.moments.push_back(pace.after(last, static_cast<Ticks>(k) * step));
    if (!grid.coordinates.empty()) grid.coordinates.push_back(grid.coordinates.back() + 1);
  }
}

}  // namespace

TimeGrid lay_out_times(std::span<const Moment> times, Holes holes, bool calendar,
                       std::size_t horizon) {
  TimeGrid grid;
  if (times.empty()) return grid;
  std::vector<Ticks> ticks;
  ticks.reserve(times.size());
  for (const Moment time : times) ticks.push_back(time.utc());
  Order order = time_order(ticks);
  const auto same = [&](std::size_t a, std::size_t b) { return ticks[a] == ticks[b]; };
  if (std::ranges::adjacent_find(order, same) != order.end()) {
    grid.repeats = undo_clock_changes(ticks, order);
    order = time_order(ticks);
  }
  const Pace pace(times, calendar);
  std::vector<Ticks> gaps;
  gaps.reserve(order.size());
  for (std::size_t k = 1; k < order.size(); ++k) {
    gaps.push_back(std::max<Ticks>(0, pace.position(times[order[k]], ticks[order[k]]) -
                                          pace.position(times[order[k - 1]], ticks[order[k - 1]])));
  }
  Ticks step = even_step(gaps);
  std::vector<Ticks> skipped(gaps.size(), 0);
  if (step > 0) {
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      if (gaps[k] > step) skipped[k] = (gaps[k] + step / 2) / step - 1;
    }
    grid.step = pace.name(step);
    if (calendar) grid.stray = find_stray(skipped, order);
    limit_holes(skipped, grid.stray ? Holes::none : holes, pace.periods(step), grid);
  }
  const bool uneven = step == 0 || grid.shortened || grid.repeats > order.size() / 100;
  if (uneven && std::ranges::count(skipped, 0) == std::ssize(skipped)) step = median_gap(gaps);
  grid.seconds = pace.seconds(step);
  grid.places.resize(times.size());
  grid.moments.reserve(times.size());
  double coordinate = 0;
  for (std::size_t k = 0; k < order.size(); ++k) {
    grid.places[order[k]] = grid.moments.size();
    for (Ticks hole = 0; hole <= (k < skipped.size() ? skipped[k] : 0); ++hole) {
      grid.moments.push_back(hole == 0 ? times[order[k]]
                                       : pace.after(times[order[k]], hole * step));
      if (uneven && step > 0) grid.coordinates.push_back(coordinate + static_cast<double>(hole));
    }
    if (uneven && step > 0 && k < gaps.size())
      coordinate += static_cast<double>(gaps[k]) / static_cast<double>(step);
  }
  // Steps that are only near a round length, as half months are, must not drift from the calendar.
  const Ticks span = std::accumulate(gaps.begin(), gaps.end(), Ticks{0});
  const auto steps = static_cast<Ticks>(grid.moments.size() - 1);
  if (!uneven && std::abs(span - steps * step) > std::max(3 * step, span / 200))
    grid.seconds = pace.seconds(span) / static_cast<double>(steps);
  add_horizon(grid, pace, step, horizon);
  return grid;
}

namespace {

/// For plain numbers such as 1982.25 and 1982.333, as R writes a monthly series.
std::optional<Clock> clock_of_decimal_years(const TimeGrid& grid) {
  const double first = static_cast<double>(grid.moments[0].local) / kSecond;
  const double each_year = grid.seconds > 0 ? 1 / grid.seconds : 0;
  const auto is_step = [&](double usual) { return std::abs(each_year / usual - 1) < 0.005; };
  if (first < 1500 || first > 2200 || !std::ranges::any_of(std::array{4, 12, 52, 365}, is_step))
    return std::nullopt;
  const double year = Clock().year;
  return Clock{(first - 1970) * year, year / std::round(each_year)};
}

}  // namespace

Axis time_axis_of(const TimeGrid& grid, bool calendar) {
  Axis axis{.size = grid.moments.size(), .ordered = true, .time = true};
  if (calendar && grid.seconds > 0) {
    axis.clock = Clock{static_cast<double>(grid.moments[0].local) / kSecond, grid.seconds};
  }
  if (!calendar) axis.clock = clock_of_decimal_years(grid);
  // One time has no step, but still tells a saved model its hour and season.
  if (calendar && axis.size == 1 && !axis.clock) {
    axis.clock =
        Clock{static_cast<double>(grid.moments[0].local) / kSecond, double{kDay} / kSecond};
  }
  if (!grid.coordinates.empty()) axis.coordinates = grid.coordinates;
  return axis;
}

double steps_between(const Clock& clock, Moment from, Moment to) {
  if (clock.step == kWorkingDaySeconds)
    return static_cast<double>(working_days(to.local) - working_days(from.local));
  return std::round(static_cast<double>(to.utc() - from.utc()) / kSecond / clock.step);
}

std::vector<std::string> iso_labels(const TimeGrid& grid) {
  const bool clock =
      std::ranges::any_of(grid.moments, [](Moment one) { return one.local % kDay != 0; });
  std::vector<std::string> labels;
  labels.reserve(grid.moments.size());
  for (const Moment moment : grid.moments) labels.push_back(iso_text(moment, clock));
  return labels;
}

}  // namespace tenfill::table
