#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/plan.hpp"

namespace tenfill::table {

/// How one column holds times.
class TimeFormat {
 public:
  /// Empty unless the typed column holds dates, or numbers that its values or its name show to be
  /// times. With `surely`, any cells are times.
  [[nodiscard]] static std::optional<TimeFormat> find(const Frame& frame, std::size_t column,
                                                      std::optional<bool> day_first,
                                                      bool surely = false);
  /// Text in a strptime format.
  [[nodiscard]] static TimeFormat of_pattern(std::size_t column, std::string pattern);

  /// Whether its times are points in the calendar, and not just a count such as seconds run.
  [[nodiscard]] bool calendar() const { return form_ != Form::count; }
  /// Whether its times are written as numbers that say it all: 2024, 202401, 0.25.
  [[nodiscard]] bool plain() const { return form_ >= Form::year; }
  /// Whether the dates that it was found from leave the order of day and month open.
  [[nodiscard]] bool open() const { return form_ == Form::text && !day_first_; }

  /// Looks at all dates. Throws InputError where the order of day and month stays open.
  void settle(const Frame& frame);

  [[nodiscard]] std::optional<Moment> parse(std::string_view text) const;
  /// Why `text` is no time.
  [[nodiscard]] std::string fault(std::string_view text) const;
  /// The time of each row, with kNoTime where it has none.
  [[nodiscard]] std::vector<Moment> read(const Frame& frame) const;
  /// A time as the column would hold it beside the text `example`.
  [[nodiscard]] Cell spell(Moment time, std::string_view example) const;

  std::size_t column = 0;

 private:
  enum class Form { typed, text, pattern, packed, epoch, serial, year, year_month, count };

  [[nodiscard]] static std::optional<Form> form_of_numbers(const Frame& frame, std::size_t column,
                                                           bool surely);
  /// Returns the first label that reads two ways.
  std::optional<Index> learn_spelling(const FrameColumn& source);
  [[nodiscard]] std::optional<Moment> of_number(double number) const;
  [[nodiscard]] double to_number(Ticks local) const;

  Form form_ = Form::text;
  std::string pattern_;
  /// For an epoch: how many of its units a second has.
  Ticks per_second_ = 1;
  /// For packed digits: how many there are.
  int digits_ = 8;
  char mark_ = '.';
  std::optional<bool> day_first_;
  bool pad_date_ = true;
  bool pad_hour_ = true;
};

/// Whether most steps between the different values are the commonest one, which is returned.
[[nodiscard]] std::optional<double> regular_step(std::vector<double> values);

}  // namespace tenfill::table
