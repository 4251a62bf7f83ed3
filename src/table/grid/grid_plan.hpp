#pragma once

#include <memory>
#include <vector>

#include "table/plan.hpp"
#include "table/wishes.hpp"

namespace tenfill::table {

/// A typed frame as a grid with a variable for each index of its last axis: records, a series, or
/// stacked series.
[[nodiscard]] std::unique_ptr<Plan> plan_grid(Frame frame, const std::vector<Wish>& wishes,
                                              const ReadOptions& options,
                                              const MaskReader& read_mask);

/// An estimate as a cell of a column of numbers, with its text if the frame had it `spelled`.
[[nodiscard]] Cell number_fill(const FrameColumn& source, std::size_t column, std::size_t row,
                               double value, bool spelled);
[[nodiscard]] Cell flag_cell(std::size_t column, bool filled);

}  // namespace tenfill::table
