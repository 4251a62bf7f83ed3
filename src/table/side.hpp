#pragma once

#include <span>
#include <string>

#include "table/frame.hpp"
#include "tenfill/observations.hpp"

namespace tenfill::table {

/// Adds what a typed column says of each index of an axis: a number, a coordinate, a label, or a 0
/// or 1 for each tag of lists such as "Comedy|Drama". `rows` has each index's row, or kNoRow.
void add_covariates(const Frame& frame, std::size_t column, std::span<const std::size_t> rows,
                    Axis& axis);

/// The data with what a table says of the axis of this name. The table's first column holds ids.
/// A list gains those that it lacks. Throws InputError for repeated ids, or where none matches.
[[nodiscard]] Observations with_side(const Observations& data, const std::string& axis, Frame side);

}  // namespace tenfill::table
