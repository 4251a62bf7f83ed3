#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/calendar.hpp"
#include "tenfill/observations.hpp"

namespace tenfill::table {

/// What to do about the steps that a series of times skips.
enum class Holes {
  none,     ///< Give them no place.
  bounded,  ///< Give them places, but shorten long runs so that the grid stays near the data's
            ///< size.
  all,
};

/// Times in order, an even step apart where the data has one.
struct TimeGrid {
  /// For each time that was given, its place. Each has its own, repeats too.
  std::vector<std::size_t> places;
  /// For each place, its time.
  std::vector<Moment> moments;
  /// The usual step in seconds, or in the unit of a count; 0 if there is none.
  double seconds = 0;
  /// Each place's distance from the first, in such steps. Empty where that is its number.
  std::vector<double> coordinates;
  /// Such as "15 minutes". Empty where the times are unevenly spaced.
  std::string step;
  /// How many times repeat an earlier one, outside an hour that daylight saving may repeat.
  std::size_t repeats = 0;
  /// Whether some skipped steps have no place.
  bool shortened = false;
  /// A time so far from all others that it must be a mistake. The grid then has no holes.
  std::optional<std::size_t> stray;
};

/// `calendar` says that the times are dates, not a count. Throws InputError where all holes are
/// asked for and would dwarf the data. `horizon` steps are added after the last.
[[nodiscard]] TimeGrid lay_out_times(std::span<const Moment> times, Holes holes, bool calendar,
                                     std::size_t horizon = 0);

/// The grid as an axis, still without a name and labels.
[[nodiscard]] Axis time_axis_of(const TimeGrid& grid, bool calendar);

/// How many of a clock's steps lie between two times, to the nearest.
[[nodiscard]] double steps_between(const Clock& clock, Moment from, Moment to);

/// The grid's times in ISO 8601.
[[nodiscard]] std::vector<std::string> iso_labels(const TimeGrid& grid);

}  // namespace tenfill::table
