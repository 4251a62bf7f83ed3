#pragma once

#include "core/mask.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {

/// The gaps that stay missing.
struct LeftOut {
  /// Has no marks at all where every gap is to be filled.
  CellMask cells;
  std::size_t count = 0;
  /// How many of them lie in FillRules::hidden_rows.
  std::size_t hidden = 0;
  /// For each axis, its wholly empty indices that a fit is better off without.
  std::vector<std::vector<Index>> slices;
  /// What stays missing and why.
  std::vector<std::string> notes;

  [[nodiscard]] bool has(std::size_t at) const { return count > 0 && cells.marks[at] != 0; }
};

/// What nothing informs, unless FillRules::fill_all is set, and runs longer than
/// FillRules::max_gap.
[[nodiscard]] LeftOut find_left_out(const Observations& grid, const FillRules& rules);

}  // namespace tenfill
