#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/grid/blank_keys.hpp"
#include "table/grid/roles.hpp"
#include "table/time/time_grid.hpp"

namespace tenfill::table {

/// A row that --complete-time or --horizon adds.
struct AddedRow {
  /// The frame's row that it goes below, or above.
  std::size_t beside = 0;
  bool above = false;
  std::size_t slot = 0;
  /// A row of the same station, to take the ids and the spelling of times from.
  std::size_t example = 0;
};

/// What a table's columns are for, and where its rows lie in the grid. A slot is a place along all
/// axes but the last: a record, a time, or a station's time.
class RowLayout {
 public:
  /// Writes out the frame's dittoed keys. Throws InputError.
  [[nodiscard]] static RowLayout find(Frame& frame, std::optional<RestoredKeys> restored,
                                      const std::vector<Wish>& wishes, const ReadOptions& options);

  [[nodiscard]] std::size_t slot(std::size_t row) const { return slots.empty() ? row : slots[row]; }
  [[nodiscard]] std::size_t slot_count() const { return cell_count(shape_of(axes)); }
  [[nodiscard]] bool is_cube() const { return axes.size() == 2; }
  [[nodiscard]] Moment time_of(std::size_t slot) const {
    return moments_[slot / (is_cube() ? axes[1].size : 1)];
  }

  std::vector<Role> roles;
  std::vector<Axis> axes;
  /// For each row. Empty where that is its own number.
  std::vector<std::size_t> slots;
  /// Whether several rows may have one slot.
  bool shares_slots = false;
  /// For each slot, whether the result has a row for it. Empty where all have.
  std::vector<bool> present;
  /// In the order of the result.
  std::vector<AddedRow> added;
  /// Set where the times are an axis, or a driver.
  std::optional<RowTimes> times;
  /// The column under whose name the times are a variable, in days since 1970.
  std::optional<std::size_t> dating;
  std::vector<std::string> description;
  std::vector<std::string> warnings;

 private:
  RowLayout(const Frame& frame, const std::vector<Wish>& wishes, RowKeys keys,
            const ReadOptions& options);

  [[nodiscard]] bool lay_out_series(const Frame& frame, const ReadOptions& options);
  void lay_out_cube(const Frame& frame, const Stack& stack, const ReadOptions& options);
  void lay_out_records(const Frame& frame, const std::vector<Wish>& wishes,
                       const std::optional<Stack>& stack, const ReadOptions& options);
  void set_time_axis(const Frame& frame, TimeGrid grid, std::size_t timed,
                     const ReadOptions& options);
  void add_rows(std::size_t rows, const ReadOptions& options);

  std::vector<Moment> moments_;
  /// As in RowKeys.
  std::vector<bool> inferred_;
};

}  // namespace tenfill::table
