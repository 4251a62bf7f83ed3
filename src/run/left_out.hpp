#pragma once

#include "core/mask.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {

/// The gaps that stay missing.
struct LeftOut {
  static constexpr std::uint8_t kAbsent = 2;

  /// 1, or kAbsent. Has no marks at all where every gap is to be filled.
  CellMask cells;
  std::size_t count = 0;
  /// How many of them are none of the file's cells: in FillRules::hidden_rows, or Fate::absent.
  std::size_t hidden = 0;
  /// What stays missing and why.
  std::vector<std::string> notes;

  [[nodiscard]] bool has(std::size_t at) const { return count > 0 && cells.marks[at] != 0; }
  [[nodiscard]] bool is_absent(std::size_t at) const {
    return hidden > 0 && cells.marks[at] == kAbsent;
  }
};

/// What the schema leaves alone, what nothing informs unless FillRules::fill_all is set, and runs
/// longer than FillRules::max_gap. Also the gaps of the `series` that are marked in a grid in which
/// one axis has length 1.
[[nodiscard]] LeftOut find_left_out(const Observations& grid, const FillRules& rules,
                                    const CellMask& series = {});

/// The fibres along an axis that have no value and that nothing informs, in rising order.
[[nodiscard]] std::vector<Index> uninformed_series(const Observations& grid, std::size_t axis);

/// For a list too sparse to be made a grid: whether each of its gaps lies in a run of more than
/// `most` missing steps.
[[nodiscard]] std::vector<bool> in_long_runs(const Observations& list, const Cells& gaps,
                                             std::size_t most);

}  // namespace tenfill
