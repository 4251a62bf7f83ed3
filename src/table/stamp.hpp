#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "table/calendar.hpp"

namespace tenfill::table {

/// A date, a time of day or both, taken apart so that another time can be spelled the same way.
class Stamp {
 public:
  /// Takes ISO 8601, year-first, day-first and month-first dates with any usual separator,
  /// month names, English weekday names, year and month alone, quarters, AM/PM and zones.
  /// The stamp looks at `text`, which must outlive it.
  [[nodiscard]] static std::optional<Stamp> parse(std::string_view text);

  [[nodiscard]] bool has_date() const { return find(Role::year) != nullptr; }
  /// Whether its form leaves open which of the first two numbers is the day.
  [[nodiscard]] bool either_order() const { return find(Role::first) != nullptr; }
  /// Whether it is written as 31.01.2024, a form that is always day first.
  [[nodiscard]] bool dotted() const;
  /// Whether a day or month has one digit.
  [[nodiscard]] bool unpadded_date() const;
  [[nodiscard]] bool unpadded_hour() const;

  /// Empty if there is no such day or time.
  [[nodiscard]] std::optional<Moment> moment(bool day_first) const;
  /// Another local time, in this spelling.
  [[nodiscard]] std::string spell(Ticks local, bool day_first, bool pad_date, bool pad_hour) const;

 private:
  enum class Role : std::uint8_t {
    undecided,
    other,
    year,
    quarter,
    month,
    month_name,
    day,
    first,
    second,
    weekday,
    hour,
    minute,
    seconds,
    fraction,
    meridiem
  };
  struct Part {
    std::uint8_t begin;
    std::uint8_t size;
    Role role;
    int value;
  };

  [[nodiscard]] const Part* find(Role role) const;
  [[nodiscard]] int value(Role role, int otherwise) const;
  [[nodiscard]] char before(const Part& part) const;
  bool add(std::size_t begin, std::size_t size, Role role, int value);
  bool add_word(std::size_t begin, std::size_t size);
  bool add_number(std::size_t begin, std::size_t size);
  bool add_packed(std::size_t begin, std::size_t size, std::initializer_list<Role> roles);
  bool add_clock_part(std::size_t begin, std::size_t size);
  bool decide_date();

  std::string_view text_;
  std::array<Part, 16> parts_{};
  std::size_t count_ = 0;
  std::size_t date_parts_ = 0;
  /// The zone's offset from UTC in minutes, and the sign of one that is being read.
  int offset_ = 0;
  int offset_sign_ = 0;
};

/// The month, from 1, of this name or its abbreviation in a language of western Europe; else 0.
[[nodiscard]] int month_named(std::string_view word);
/// Its English name.
[[nodiscard]] std::string_view month_name(int month);

/// The time that an axis label stands for: ISO 8601, down to a year alone.
[[nodiscard]] std::optional<Moment> moment_of_label(const std::string& label);

}  // namespace tenfill::table
