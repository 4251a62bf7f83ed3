#pragma once

#include "table/levels.hpp"

/// What shows, under any name, that a typed column of whole numbers holds ids.
namespace tenfill::table {

/// Whether a number comes twice in the first rows, which spares a look at all of them.
[[nodiscard]] bool repeats_early(const Frame& frame, std::size_t column);

/// Whether the numbers, which all differ, number the rows or were drawn by lot.
[[nodiscard]] bool names_rows(const Frame& frame, std::size_t column, const Levels& levels);

/// Whether the numbers, which recur, are a run of ids for subjects or sites.
[[nodiscard]] bool numbers_groups(const Frame& frame, std::size_t column);

/// Whether the numbers go up evenly from row to row, as a logger's record number does. Only one
/// that its name has `hinted` at may have gaps.
[[nodiscard]] bool counts_rows(const Frame& frame, std::size_t column, bool hinted);

}  // namespace tenfill::table
