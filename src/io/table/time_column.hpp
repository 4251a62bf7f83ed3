#pragma once

#include <optional>
#include <string>

#include "io/table/table.hpp"
#include "table/calendar.hpp"
#include "table/stamp.hpp"

namespace tenfill::table {

/// Reads the times of one column, and spells others as it does.
class TimeColumn {
 public:
  /// Empty unless the column holds dates, or numbers that its name and range show to be times.
  /// With `surely`, any numbers are times. Throws InputError where the order of day and month is
  /// open.
  [[nodiscard]] static std::optional<TimeColumn> find(const Table& table, std::size_t column,
                                                      std::optional<bool> day_first,
                                                      bool surely = false);

  /// Whether its times are points in the calendar, and not just a count such as seconds run.
  [[nodiscard]] bool calendar() const { return form_ != Form::count; }
  /// Whether its times are written as numbers that say it all: 2024, 202401, 0.25.
  [[nodiscard]] bool plain() const { return form_ >= Form::year; }

  /// Throws InputError, naming the cell, if `field` holds no time.
  [[nodiscard]] Moment read(const Table& table, std::size_t offset, std::string_view field) const;
  /// A local time as the column would hold it beside `example`.
  [[nodiscard]] std::string spell(Ticks local, std::string_view example) const;

  std::size_t column = 0;

 private:
  enum class Form { text, epoch, serial, year, year_month, count };

  [[nodiscard]] static std::optional<Form> form_of_numbers(const Column& column, bool surely);
  void learn_spelling(const Table& table, std::optional<bool> day_first);
  [[nodiscard]] std::optional<Moment> parse(std::string_view text, char mark) const;

  Form form_ = Form::text;
  /// For an epoch: how many of its units a second has.
  Ticks per_second_ = 1;
  char mark_ = '.';
  bool day_first_ = true;
  bool pad_date_ = true;
  bool pad_hour_ = true;
};

}  // namespace tenfill::table
