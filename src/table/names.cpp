#include "table/names.hpp"

#include <algorithm>
#include <utility>

#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// The last word of "sensor_id", "Sensor ID" or "sensorId".
std::string_view last_word(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  std::size_t at = name.size();
  const auto lower = [&](std::size_t k) { return name[k] >= 'a'; };
  while (at > 0 && is_letter(name[at - 1])) {
    --at;
    if (at > 0 && !lower(at) && lower(at - 1)) break;
  }
  return name.substr(at);
}

std::string_view first_word(std::string_view name) {
  return name.substr(0, name.find_first_of(" _([/."));
}

/// Without a unit or a zone in brackets.
std::string_view bare_name(std::string_view name) {
  return trimmed(name.substr(0, name.find_first_of("([")));
}

}  // namespace

bool says_id(std::string_view name) {
  return is_among(last_word(name), "id|uuid") || is_among(first_word(name), "id");
}

bool named_as_id(std::string_view name) {
  return says_id(name) || (name.starts_with("axis") && all_digits(name.substr(4))) ||
         is_among(name, "index|idx|#|row|user|item|userid|itemid|movieid|unnamed: 0");
}

bool named_as_group(std::string_view name) {
  constexpr std::string_view kGroups =
      "subject|subj|patient|participant|person|respondent|household|animal|station|stn|site|"
      "device|plot|firm|store|customer";
  if (is_among(name, kGroups)) return true;
  return is_among(last_word(name), "no|nr|number|code") &&
         is_among(trimmed(first_word(name.substr(0, last_word(name).data() - name.data()))),
                  kGroups);
}

bool named_as_counter(std::string_view name) {
  return is_among(last_word(name), "record|rec|recno|nr|no|serial|seq|key") ||
         (name.size() > 6 && is_among(name.substr(name.size() - 6), "number|nummer|numero"));
}

bool named_as_code(std::string_view name) {
  constexpr std::string_view kCodes =
      "zip|zipcode|postcode|postal|plz|fips|phone|telephone|ssn|isbn";
  return is_among(first_word(name), kCodes) || is_among(last_word(name), kCodes);
}

bool named_as_time(std::string_view name) {
  constexpr std::string_view kNames =
      "t|time|date|datetime|timestamp|ts|epoch|unixtime|year|month|week|day|step|datum|zeit|jahr";
  return is_among(first_word(name), kNames) ||
         is_among(last_word(name), "date|timestamp|datetime|datum");
}

bool named_as_step(std::string_view name) {
  return named_as_time(name) || time_unit_named(name) ||
         is_among(first_word(name), "visit|wave|period|round|session|trial|cycle|occasion");
}

bool named_as_remark(std::string_view name) {
  return is_among(last_word(name), "note|notes|remark|remarks|comment|comments|description");
}

bool named_as_latitude(std::string_view name) {
  name = bare_name(name);
  constexpr std::string_view kNames = "lat|latitude|latitud|breite|breitengrad";
  return is_among(first_word(name), kNames) || is_among(last_word(name), kNames);
}

bool named_as_longitude(std::string_view name) {
  name = bare_name(name);
  constexpr std::string_view kNames = "lon|lng|long|longitude|longitud|laenge|längengrad";
  return is_among(first_word(name), kNames) || is_among(last_word(name), kNames);
}

bool named_as_place(std::string_view name) {
  return named_as_latitude(name) || named_as_longitude(name) ||
         is_among(first_word(name), "depth|easting|northing");
}

bool named_as_duration(std::string_view name) {
  return is_among(first_word(name), "elapsed|seconds|secs|minutes|hours|days");
}

std::optional<TimeUnit> time_unit_named(std::string_view name) {
  constexpr std::pair<TimeUnit, std::string_view> kUnits[] = {
      {TimeUnit::year, "year|yr|yyyy|yy|jahr|jaar|annee|année|año|ano|anno"},
      {TimeUnit::quarter, "quarter|qtr|quartal|trimestre"},
      {TimeUnit::month, "month|mon|mo|monat|maand|mois|mes|mese"},
      {TimeUnit::day_of_year, "doy|jday|yday|julian day|day of year|day_of_year|dayofyear"},
      {TimeUnit::day, "day|dy|dd|tag|dag|jour|dia|día|giorno"},
      {TimeUnit::hour, "hour|hr|hh|hhmm|stunde|uur|heure|hora|ora"},
      {TimeUnit::minute, "minute|min|mn|minuto"},
      {TimeUnit::second, "second|sec|ss|sekunde"}};
  for (const auto& [unit, names] : kUnits) {
    if (is_among(bare_name(name), names)) return unit;
  }
  return std::nullopt;
}

}  // namespace tenfill::table
