#include "problem/totals.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/mask.hpp"
#include "core/memory.hpp"
#include "core/state.hpp"
#include "problem/tally.hpp"

namespace tenfill {
namespace {

using Every = Restart::Every;

constexpr double kDay = 86400;

double seconds_at(const Axis& time, std::size_t step) {
  const double place =
      time.coordinates.empty() ? static_cast<double>(step) : time.coordinates[step];
  return time.clock->start + time.clock->step * place;
}

/// When the day, week, month or year began that holds this time.
double start_of(Every every, double seconds) {
  namespace chrono = std::chrono;
  const double day = std::floor(seconds / kDay);
  if (every == Every::day) return day * kDay;
  if (every == Every::week) return std::floor(day / 7) * 7 * kDay;
  const chrono::year_month_day date{chrono::sys_days(chrono::days(std::llround(day)))};
  const chrono::sys_days first =
      date.year() / (every == Every::month ? date.month() : chrono::January) / 1;
  return static_cast<double>(first.time_since_epoch().count()) * kDay;
}

bool restarts_between(const Axis& time, const Restart& restart, std::size_t from, std::size_t to) {
  return start_of(restart.every, seconds_at(time, from) - restart.delay) !=
         start_of(restart.every, seconds_at(time, to) - restart.delay);
}

/// Whether the series falls only across new starts, mostly does fall there, and otherwise climbs.
bool explains(const Observations& grid, std::size_t v, const Restart& restart) {
  const Axis& time = grid.axes()[0];
  // Readings that carry on across so many more starts end the search early.
  constexpr std::size_t kPatience = 10;
  std::size_t rises = 0;
  std::size_t drops = 0;
  std::size_t carried = 0;
  const bool refuted = any_move(grid, v, time.size, [&](const Move& move) {
    const bool across = restarts_between(time, restart, move.from_step, move.to_step);
    rises += move.to > move.from && !across ? 1 : 0;
    if (across && move.to_step == move.from_step + 1 && move.from > 0)
      ++(2 * move.to < move.from ? drops : carried);
    return across ? carried > drops + kPatience : move.to < move.from;
  });
  return !refuted && drops >= 2 && drops >= 4 * carried && rises >= 2 * drops;
}

}  // namespace

std::optional<Restart> find_restart(const Observations& grid, std::size_t v) {
  const Axis& time = grid.axes()[0];
  double when = 0;
  const auto drops = [&](const Move& move) {
    when = seconds_at(time, move.to_step);
    return move.to < move.from && move.to_step == move.from_step + 1;
  };
  if (!time.clock || !any_move(grid, v, time.size, drops)) return {};
  for (const Every every : {Every::day, Every::week, Every::month, Every::year}) {
    // Half a step early, so that no rounding moves a reading to the other side.
    const Restart restart{every, when - start_of(every, when) - time.clock->step / 2};
    if (explains(grid, v, restart)) return restart;
  }
  return {};
}

std::vector<bool> restart_steps(const Axis& time, const Restart& restart) {
  std::vector<bool> steps(time.size, false);
  for (std::size_t t = 1; t < time.size && time.clock && restart.every != Every::never; ++t)
    steps[t] = restarts_between(time, restart, t - 1, t);
  return steps;
}

Values stored_restart(const Restart& restart) {
  return std::vector{static_cast<double>(restart.every), restart.delay};
}

Restart restart_in(const ModelState& state, std::string_view name) {
  if (!state.arrays.contains(name)) return {};
  const Values& stored = state.array(name, 2);
  require_whole(stored[0] >= 0 && stored[0] <= static_cast<double>(Every::year), "running totals");
  return {static_cast<Every>(static_cast<int>(stored[0])), stored[1]};
}

void for_each_climb(const Observations& grid, std::span<const std::optional<Restart>> totals,
                    const std::function<void(const Climb&)>& use) {
  std::vector<std::vector<bool>> restarts;
  for (const auto& total : totals)
    restarts.push_back(total ? restart_steps(grid.axes()[0], *total) : std::vector<bool>());
  if (std::ranges::all_of(restarts, &std::vector<bool>::empty)) return;
  const Values& given = grid.values();
  for_each_unmarked_run(
      observed_mask(grid), 0, [&](std::size_t first, std::size_t step, std::size_t length) {
        const std::vector<bool>& starts = restarts[first % totals.size()];
        for (const std::size_t end = first + length * step; first < end && !starts.empty();) {
          std::size_t stop = first + step;
          while (stop < end && !starts[stop / step]) stop += step;
          use({.first = first,
               .step = step,
               .length = (stop - first) / step,
               .before = starts[first / step] ? 0
                         : first >= step      ? given[first - step]
                                              : kNaN,
               .after = stop < given.size() && !starts[stop / step] ? given[stop] : kNaN});
          first = stop;
        }
      });
}

}  // namespace tenfill
