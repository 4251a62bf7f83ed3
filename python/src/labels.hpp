#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "table/ids.hpp"
#include "tenfill/files.hpp"

// Turns the labels of pandas and xarray objects into axes. Each is spelled out as the column of a
// file and given to the readers of files, so that Python and the command understand it alike.
namespace tenfill::python {

using table::kNoTime;

/// A column of text or of times.
struct LabelColumn {
  std::string name;
  std::variant<std::vector<std::string>, std::vector<table::Moment>> cells;
};

/// Whether a column of this name, with this in its first cell, may hold a table's times or ids.
[[nodiscard]] bool may_label_rows(const std::string& name, const std::string& example);

/// Axis 0 of a wide table.
struct RowAxis {
  Axis axis;
  /// Where each row lies along it. Empty where that is the row's own number.
  std::vector<Index> places{};
  /// As in FillRules.
  std::vector<std::size_t> hidden{};
  /// The columns that turned out to be measurements.
  std::vector<std::size_t> measured{};
  std::vector<std::string> warnings{};
};

/// From the columns that may label the rows, of which there is at least one.
[[nodiscard]] RowAxis row_axis(const std::vector<LabelColumn>& columns,
                               std::optional<bool> day_first);

/// Which columns of a long table do what.
struct LongColumns {
  /// For each axis, its column and its calendar bin or "".
  std::vector<std::pair<std::size_t, std::string>> index;
  std::size_t value = 0;
};

/// From some of a table's rows. Empty for a wide table.
[[nodiscard]] std::optional<LongColumns> long_columns(const std::vector<LabelColumn>& sample,
                                                      const ReadOptions& options);

/// The axis of a long table that a column of ids or times gives, and the index of each.
[[nodiscard]] table::MadeAxis id_axis(const LabelColumn& ids, const std::string& bin,
                                      std::optional<bool> day_first);

/// The index of each id along a fitted axis, or kUnseen.
[[nodiscard]] std::vector<Index> find_ids(const LabelColumn& ids, const Axis& axis,
                                          std::optional<bool> day_first);

}  // namespace tenfill::python
