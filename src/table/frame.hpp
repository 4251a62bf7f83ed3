#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "table/calendar.hpp"
#include "table/numbers.hpp"
#include "tenfill/cells.hpp"
#include "tenfill/schema.hpp"
#include "tenfill/values.hpp"

namespace tenfill::table {

/// A column of numbers, of which NaN is missing. Columns may interleave in one block, so that a
/// reader of rows can hand its block on as the grid.
struct Numbers {
  Values block{};
  std::size_t first = 0;
  std::size_t stride = 1;

  [[nodiscard]] double operator[](std::size_t row) const { return block[first + row * stride]; }
};

/// One typed column, as its source holds it. What it is for, plan_frame decides.
struct FrameColumn {
  enum class Type { numbers, labels, times };

  [[nodiscard]] static FrameColumn of_numbers(std::string name, Values numbers);
  /// Text of any kind, also dates and numbers: the planner reads it. A label may be listed twice.
  [[nodiscard]] static FrameColumn of_labels(std::string name, std::vector<Index> codes,
                                             std::vector<std::string> labels);
  /// A time for each row; kNoTime in Moment::local is missing.
  [[nodiscard]] static FrameColumn of_times(std::string name, std::vector<Moment> times);
  /// Numbers with value labels, as in SPSS: declared labels if every number has one.
  [[nodiscard]] static FrameColumn of_labelled(std::string name, Values numbers,
                                               const std::map<double, std::string>& labels);

  [[nodiscard]] bool is_gap(std::size_t row) const;
  /// Frees the cells.
  void release();

  /// Empty where the source gives none.
  std::string name{};
  Type type = Type::numbers;
  Numbers numbers{};
  /// For each row, its place in `labels` or `times`; kUnseen is missing.
  std::vector<Index> codes{};
  std::vector<std::string> labels{};
  /// A reader that has binned times keeps the text of one as the only label.
  std::vector<Moment> times{};

  /// Whether the source says that the labels are categories: a dictionary, true and false.
  bool declared = false;
  /// Whether it also says that they are listed in their order.
  bool ordered = false;
  /// Whether it is a level of a DataFrame's index, which is never filled.
  bool index = false;
  /// How the numbers were typed, if they were.
  NumberStyle style{};
  /// Gaps such as "<0.5", with the row as their offset.
  std::vector<Censored> censored{};
  /// How many cells were blank, and stand for the one above.
  std::size_t dittos = 0;
  /// What most cells hold; type_columns sets it.
  Content content = Content::missing;
};

/// A table, apart from how it was stored.
struct Frame {
  /// The column of this name (in any case) or position (from 1).
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but throws InputError, naming `flag` and the columns that there are.
  [[nodiscard]] std::size_t require(std::string_view name, std::string_view flag) const;
  /// The column's name, or "column3" where it has none.
  [[nodiscard]] std::string name(std::size_t column) const;
  /// Where a row is, in the user's terms.
  [[nodiscard]] std::string where(std::size_t row) const;
  [[nodiscard]] bool has_names() const;
  /// Whether a typed column has the row numbers that pandas and R write first, without a name.
  [[nodiscard]] bool is_row_names(std::size_t column) const;
  /// Whether `holds` is true of each row's number in a column. A gap is NaN.
  template <class Holds>
  [[nodiscard]] bool all_numbers(std::size_t column, Holds holds) const {
    const Numbers& numbers = columns[column].numbers;
    return columns[column].type == FrameColumn::Type::numbers &&
           numbers.block.visit([&](auto block) {
             for (std::size_t row = 0; row < rows; ++row) {
               if (!holds(double{block[numbers.first + row * numbers.stride]})) return false;
             }
             return true;
           });
  }
  /// Whether a column has a whole number in each row, or else a gap if `or_gap`.
  [[nodiscard]] bool is_whole(std::size_t column, bool or_gap = false) const;
  /// The least and the most of a column's numbers.
  [[nodiscard]] std::pair<double, double> range(std::size_t column) const;
  [[nodiscard]] std::size_t count_gaps(std::size_t column) const;
  /// Throws InputError, naming the cell.
  [[noreturn]] void fail(std::size_t row, std::size_t column, std::string_view cause) const;

  std::size_t rows = 0;
  std::vector<FrameColumn> columns{};
  /// The type that each column had before its text was read.
  std::vector<FrameColumn::Type> source_types{};
  /// Gives "line 7" for a row. Unset, rows go by their number from 0.
  std::function<std::string(std::size_t row)> place{};
  /// Set where the reader has made gaps of the numbers in ReadOptions::missing: those that it met.
  std::optional<std::vector<double>> met_codes{};
  /// Whether a column of numbers has "NA" for its gaps.
  bool writes_na = false;
};

}  // namespace tenfill::table
