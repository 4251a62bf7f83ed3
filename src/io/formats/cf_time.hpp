#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/formats/cf.hpp"

namespace tenfill::io {

/// Numbers that count "hours since 1900-01-01" or the like, in one of CF's calendars.
class CfTime {
 public:
  /// Nothing where the variable has other units.
  [[nodiscard]] static std::optional<CfTime> of(const FileVariable& coordinate);

  /// Gives an axis the clock, the coordinates and the dates of times that only rise or only fall.
  void describe(const Values& times, Axis& axis) const;

  /// The times that follow those a whole number of months apart; empty for any others.
  [[nodiscard]] std::vector<double> next_months(const Values& times, std::size_t steps) const;

 private:
  /// In days from the start of 1970, for months from the start of the year 0.
  [[nodiscard]] double month_start(long months) const;
  [[nodiscard]] double seconds(double time) const { return origin_ + time * unit_; }
  /// ISO 8601; empty unless the times are in today's calendar.
  [[nodiscard]] std::vector<std::string> dates(const Values& times) const;

  /// In seconds. The origin counts from the start of 1970 on the file's wall clock, which is
  /// `zone_` ahead of UTC.
  double unit_ = 0;
  double origin_ = 0;
  double zone_ = 0;
  /// In days.
  double year_ = 0;
  /// Whether the unit is a month or a year, of no exact length.
  bool nominal_ = false;
};

/// The usual distance between positions that only rise or only fall; 1 for a single one.
[[nodiscard]] double usual_step(const Values& positions);

}  // namespace tenfill::io
