#pragma once

#include "core/moments.hpp"
#include "select/holdout.hpp"
#include "select/stack/evidence.hpp"

namespace tenfill {

/// The held-out cells of one or more splits, and what fits that did not see them made of them.
struct HeldCells {
  Cells::Columns cells{};
  std::vector<double> truth{};
  std::vector<std::size_t> gaps{};
  Evidence evidence{};

  void add(const Split& split, const Evidence& more);
};

/// A stack learned on held-out cells, and how well it did on them.
struct Validation {
  Stack stack;
  Calibration calibration{};
  /// Whether the stack is clearly better than the plain baseline.
  bool finds_structure = false;
  /// The cells that judge it, with its errors and spreads there, and the baseline's errors.
  HeldOut judged{};
  Errors typical{};
  Moments spreads{};
  Errors baseline{};

  /// Sets the held-out cells, the expected error and the baseline's. The spreads of the real gaps
  /// carry the expected error over to them, which may be wider or in wilder places.
  void describe(Summary& summary, const std::optional<Moments>& gap_spreads = {}) const;
};

/// order_by_gain on the made-up gaps before `end_gap`.
[[nodiscard]] std::vector<Addition> rank_fits(const HeldCells& held, const Units& units,
                                              std::size_t end_gap);

/// The made-up gaps from `first_judge` on are the ones that judge.
[[nodiscard]] Validation validate(const HeldCells& held, const Units& units, Stack::Freedom freedom,
                                  std::size_t first_judge = 0);

}  // namespace tenfill
