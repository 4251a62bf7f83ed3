#pragma once

#include <string>
#include <vector>

#include "io/table/wide_plan.hpp"
#include "table/time_grid.hpp"

namespace tenfill::table {

/// Axis 0 of a wide table: where each row of the file lies along it. With a time column that is in
/// time order, with places for skipped steps; otherwise it is the file's order.
class WideRows {
 public:
  WideRows(const Table& table, const WidePlan& plan, bool complete_time)
      : table_(table), plan_(plan), complete_(complete_time) {}

  /// To be called for each row, and then finish.
  void add(const Row& row);
  /// Adds the rows that `later` was given.
  void append(const WideRows& later);
  [[nodiscard]] Axis finish();

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t place(std::size_t row) const {
    return timed() ? grid_.places[row] : row;
  }
  /// Whether the places are anything but the rows' numbers.
  [[nodiscard]] bool moved() const;
  /// The places that the output has no row for.
  [[nodiscard]] std::vector<std::size_t> hidden() const;
  /// The places that --complete-time writes below this row.
  [[nodiscard]] std::vector<std::size_t> added_below(std::size_t row) const;
  /// The time of a place, spelled as in `example`.
  [[nodiscard]] std::vector<Edit> time_cells(std::size_t place, const Row& example) const;

  std::string summary;
  std::vector<std::string> warnings;

 private:
  [[nodiscard]] bool timed() const { return !grid_.places.empty(); }
  void lay_out();
  [[nodiscard]] Axis time_axis();

  const Table& table_;
  const WidePlan& plan_;
  bool complete_;
  std::size_t count_ = 0;
  std::vector<std::string> labels_;
  std::vector<Moment> times_;
  std::vector<std::size_t> offsets_;
  /// The first row that has no time.
  std::optional<std::size_t> untimed_;
  TimeGrid grid_;
  std::vector<bool> in_file_;
};

}  // namespace tenfill::table
