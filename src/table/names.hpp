#pragma once

#include <optional>
#include <string_view>

/// What a column's name suggests. The values decide; a name settles what they leave open.
namespace tenfill::table {

/// The parts that a time may be split into, from the longest.
enum class TimeUnit { year, quarter, month, day_of_year, day, hour, minute, second };

/// "id", "userId", "ID_patient".
[[nodiscard]] bool says_id(std::string_view name);
/// The same, or "index", "row", "user", "item".
[[nodiscard]] bool named_as_id(std::string_view name);
/// "subject", "station", "site_no".
[[nodiscard]] bool named_as_group(std::string_view name);
/// "RECORD", "Nr.", "serial".
[[nodiscard]] bool named_as_counter(std::string_view name);
/// "zip", "postal_code", "phone".
[[nodiscard]] bool named_as_code(std::string_view name);
/// "time", "date", "year", "start_date".
[[nodiscard]] bool named_as_time(std::string_view name);
/// The same, or "visit", "wave", "trial".
[[nodiscard]] bool named_as_step(std::string_view name);
[[nodiscard]] bool named_as_remark(std::string_view name);
[[nodiscard]] bool named_as_latitude(std::string_view name);
[[nodiscard]] bool named_as_longitude(std::string_view name);
/// Either of those, or "depth", "easting".
[[nodiscard]] bool named_as_place(std::string_view name);
/// "elapsed", "hours".
[[nodiscard]] bool named_as_duration(std::string_view name);
[[nodiscard]] std::optional<TimeUnit> time_unit_named(std::string_view name);

}  // namespace tenfill::table
