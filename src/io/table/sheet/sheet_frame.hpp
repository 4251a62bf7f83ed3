#pragma once

#include <cstddef>
#include <vector>

#include "io/table/sheet/table.hpp"
#include "table/list/list_layout.hpp"

/// Reads a surveyed sheet's fields into frames. A column of plain numbers is parsed on the way, and
/// any other is text for the planner.
namespace tenfill::table {

/// The columns that every row of data has something in. See BodyReader.
[[nodiscard]] std::vector<std::size_t> key_columns(const Table& table);

/// All columns. The first `typed_ids` of them stay text.
[[nodiscard]] Frame read_frame(const Table& table, std::size_t typed_ids = 0);

/// The first rows, all as text, to find a layout from.
[[nodiscard]] Frame read_sample(const Table& table);

/// Only the columns of a list, in the least memory: ids as labels, binned times as their bins, and
/// the values of a long one as float32. It reads the part that the options name.
[[nodiscard]] Frame read_list_frame(const Table& table, const ListPlan& plan,
                                    const ReadOptions& options);

}  // namespace tenfill::table
