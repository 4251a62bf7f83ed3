#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tenfill::table {

/// Microseconds; as a point in time, since the start of 1970.
using Ticks = std::int64_t;

inline constexpr Ticks kSecond = 1'000'000;
inline constexpr Ticks kMinute = 60 * kSecond;
inline constexpr Ticks kHour = 60 * kMinute;
inline constexpr Ticks kDay = 24 * kHour;
inline constexpr Ticks kWeek = 7 * kDay;
/// NumPy's NaT.
inline constexpr Ticks kNoTime = INT64_MIN;

/// The last multiple of `step` that is not past `ticks`.
[[nodiscard]] constexpr Ticks floor_to(Ticks ticks, Ticks step) {
  return ticks - (ticks % step < 0 ? ticks % step + step : ticks % step);
}

/// 0 for Monday to 6 for Sunday.
[[nodiscard]] constexpr int weekday_of(Ticks ticks) {
  return static_cast<int>((ticks + 3 * kDay - floor_to(ticks + 3 * kDay, kWeek)) / kDay);
}

struct Date {
  int year = 0;
  int month = 0;
  int day = 0;

  [[nodiscard]] static Date of(Ticks ticks);
  /// The first day of the month that is this many after January of the year 0.
  [[nodiscard]] static Date of_month(Ticks months);
  [[nodiscard]] Ticks months() const { return Ticks{12} * year + month - 1; }
  [[nodiscard]] bool exists() const;
  /// Its midnight.
  [[nodiscard]] Ticks ticks() const;
};

/// A reading of a wall clock, with the zone's offset where the file gives one.
struct Moment {
  Ticks local = 0;
  Ticks offset = 0;

  [[nodiscard]] Ticks utc() const { return local - offset; }
};

/// ISO 8601, with as many parts as it takes to be exact and at least the time of day if `clock`.
[[nodiscard]] std::string iso_text(Moment moment, bool clock);

/// A calendar unit that timestamps are grouped by.
class Bin {
 public:
  static constexpr std::string_view kNames = "year|quarter|month|week|day|hour|minute|second";

  /// `name` is one of kNames.
  explicit Bin(std::string_view name);

  [[nodiscard]] bool whole_days() const { return length_ >= kDay; }
  /// Where the bin that holds `local` starts. Weeks start on Monday.
  [[nodiscard]] Ticks start(Ticks local) const;
  /// "2024", "2024-01", "2024-01-31" or a whole timestamp, as the unit needs.
  [[nodiscard]] std::string label(Ticks start) const;

 private:
  Ticks months_ = 0;
  Ticks length_ = kDay;
};

/// Spreadsheets count days from these midnights.
inline constexpr Ticks kSerialEpoch1900 = -25569 * kDay;
inline constexpr Ticks kSerialEpoch1904 = -24107 * kDay;

/// A spreadsheet's date number as a time, to the millisecond. `days` is under a few million.
[[nodiscard]] Ticks from_serial(double days, Ticks epoch);
[[nodiscard]] double to_serial(Ticks ticks, Ticks epoch);

}  // namespace tenfill::table
