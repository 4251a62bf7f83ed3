#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/table/table.hpp"
#include "io/table/time_column.hpp"

namespace tenfill::table {

/// A column whose cells say where along an axis a row lies.
struct IndexColumn {
  std::size_t column = 0;
  /// Set where it holds times.
  std::optional<TimeColumn> time{};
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

  [[nodiscard]] std::vector<std::size_t> columns() const;
};

/// "timestamp:month" as a column and a bin.
struct IndexName {
  explicit IndexName(const std::string& given);
  std::string column;
  std::string bin;
};

/// The names, not positions, that the options give to a list's columns.
[[nodiscard]] std::vector<std::string> named_columns(const ReadOptions& options);

/// Names the columns of a table without a header that has MovieLens's layout.
void name_rating_columns(Table& table);

/// The plan that the options give or, without them, that the table plainly shows. Empty for a wide
/// table.
[[nodiscard]] std::optional<ListPlan> plan_list(const Table& table, const ReadOptions& options);

/// The rows of a list, in the file's order.
struct Listed {
  std::vector<Axis> axes;
  Cells cells;
  Values values;
  /// The rows without a value.
  Cells gaps;
};

[[nodiscard]] Listed read_listed(const Table& table, const ListPlan& plan,
                                 const ReadOptions& options);

}  // namespace tenfill::table
