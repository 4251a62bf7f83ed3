#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/time/time_format.hpp"
#include "table/wishes.hpp"

namespace tenfill::table {

/// A column whose cells say where along an axis a row lies.
struct IndexColumn {
  std::size_t column = 0;
  /// Set where it holds times.
  std::optional<TimeFormat> time{};
  std::string bin{};
};

/// How a table is a list: a row for each cell.
struct ListPlan {
  std::vector<IndexColumn> index{};
  /// Unset, every row is one without a value.
  std::optional<std::size_t> value{};
  /// Whether ids are positions that count from 1, as in .tns and Matrix Market.
  bool numbered = false;
  /// The lengths of such axes, where the file states them.
  Shape declared{};
  /// Further columns of values. With any, the variables are one more axis.
  std::vector<std::size_t> more_values{};
  /// Whether a row without an id is set aside, and no fault.
  bool lenient = false;

  [[nodiscard]] std::vector<std::size_t> columns() const;
  [[nodiscard]] std::vector<std::size_t> values() const;
};

/// "timestamp:month" as a column and a bin.
struct IndexName {
  explicit IndexName(const std::string& given);
  std::string column;
  std::string bin;
};

/// The names, not positions, that the options give to a list's columns.
[[nodiscard]] std::vector<std::string> named_columns(const ReadOptions& options);

/// A list's values must be numbers, and its other columns are left as they are typed.
[[nodiscard]] std::vector<Wish> wishes_of_list(const Frame& frame, const ListPlan& plan,
                                               const ReadOptions& options);

/// A typed copy of the first rows, to find a layout from.
[[nodiscard]] Frame typed_sample(const Frame& frame, const ReadOptions& options);

/// The list that the options name, from a typed frame or a sample of it. Empty where they name
/// none, or one that is better seen as a stack: `options` are then changed to say so.
[[nodiscard]] std::optional<ListPlan> given_list(const Frame& frame, ReadOptions& options);

/// The list that a typed frame plainly is: one column holds numbers and all others ids that recur.
[[nodiscard]] std::optional<ListPlan> evident_list(const Frame& frame, const ReadOptions& options);

}  // namespace tenfill::table
