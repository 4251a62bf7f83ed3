#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/time/time_parts.hpp"
#include "table/wishes.hpp"

namespace tenfill::table {

/// The time of each row of a table, and the columns that say it.
class RowTimes {
 public:
  /// From --time, or else from the values and the names. Empty where there is no time, or where a
  /// row has none, which adds a warning. Throws InputError for times that read two ways.
  [[nodiscard]] static std::optional<RowTimes> find(const Frame& frame,
                                                    const std::vector<Wish>& wishes,
                                                    const ReadOptions& options,
                                                    std::vector<std::string>& warnings);
  /// A column of numbers as a count of steps, such as visits.
  [[nodiscard]] static RowTimes of_steps(const Frame& frame, std::size_t column);

  /// A column of labels as steps, such as "Day 1". Each row has the place of its label in `labels`.
  [[nodiscard]] static RowTimes of_labels(std::size_t column, std::vector<std::string> labels,
                                          std::span<const Index> places);

  /// Adds the columns that say the same times again, such as the end of each interval.
  void find_echoes(const Frame& frame, const std::vector<Wish>& wishes, const ReadOptions& options);

  [[nodiscard]] bool calendar() const { return labels_.empty() && (!stamp_ || stamp_->calendar()); }
  /// Whether a time after the last can be written.
  [[nodiscard]] bool goes_on() const { return labels_.empty(); }
  /// Whether one column holds a whole date or count.
  [[nodiscard]] bool has_stamp() const { return stamp_.has_value(); }
  /// The columns that the times are read from, and then their echoes.
  [[nodiscard]] std::vector<std::size_t> columns(bool with_echoes) const;
  /// What an axis calls these times.
  [[nodiscard]] std::optional<std::string> plain_label(Moment time) const;
  /// Adds the cells that say a time in the way of the row `example`.
  void spell(const Frame& frame, Moment time, std::size_t example, std::vector<Cell>& cells) const;

  std::vector<Moment> times;

 private:
  struct Echo {
    TimeFormat format;
    std::vector<Moment> times;
  };

  [[nodiscard]] static RowTimes given(const Frame& frame, const ReadOptions& options);
  [[nodiscard]] static std::optional<RowTimes> evident(const Frame& frame,
                                                       std::vector<std::size_t> free,
                                                       const ReadOptions& options);
  void take(TimeParts parts);

  std::optional<TimeFormat> stamp_;
  std::optional<TimeParts> parts_;
  /// The columns that --time-format reads as one text, with spaces between; or that of `labels_`.
  std::vector<std::size_t> joined_;
  std::vector<std::string> labels_;
  std::vector<Echo> echoes_;
  std::vector<TimeParts::Part> restated_;
};

}  // namespace tenfill::table
