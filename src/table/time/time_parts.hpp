#pragma once

#include <optional>
#include <vector>

#include "table/names.hpp"
#include "table/time/time_format.hpp"

namespace tenfill::table {

/// A time that is split over columns: year, month and day; a date and a clock; a date and an hour.
class TimeParts {
 public:
  struct Part {
    std::size_t column = 0;
    TimeUnit unit = TimeUnit::year;
  };

  /// The longest run of the `free` columns that their names or their even steps show to be one
  /// time. With `dates`, they add the time of day, and an unnamed run starts at the first. With
  /// `surely`, all are used, in order.
  [[nodiscard]] static std::optional<TimeParts> find(const Frame& frame,
                                                     const std::vector<std::size_t>& free,
                                                     std::span<const Moment> dates, bool surely);

  /// The part that a column restates of `times`, such as the month beside a date.
  [[nodiscard]] static std::optional<Part> restated(const Frame& frame, std::size_t column,
                                                    std::span<const Moment> times);
  [[nodiscard]] static Cell spell(const Frame& frame, Part part, Ticks local, std::size_t example);

  /// Adds a cell for each part. Returns the midnight that they count from.
  Ticks spell(const Frame& frame, Ticks local, std::size_t example, std::vector<Cell>& cells) const;

  std::vector<Part> parts;
  /// For each row.
  std::vector<Moment> times;
  /// Whether the year is left out, since each month is from another one.
  bool typical_year = false;

 private:
  [[nodiscard]] static std::optional<TimeParts> make(const Frame& frame, std::vector<Part> parts,
                                                     std::span<const Moment> dates, bool named);
  bool read(const Frame& frame, std::span<const Moment> dates, std::optional<int> year);
  [[nodiscard]] bool regular() const;

  /// Whether midnight is hour 24 of the day before.
  bool ends_at_24_ = false;
  /// Whether the hour's column holds the minutes too, as in 2330.
  bool packed_clock_ = false;
};

}  // namespace tenfill::table
