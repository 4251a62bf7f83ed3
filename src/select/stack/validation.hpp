#pragma once

#include "core/moments.hpp"
#include "select/folds/holdout.hpp"
#include "select/stack/calibration.hpp"
#include "select/stack/stack.hpp"

namespace tenfill {

/// The held-out cells of one or more folds, and what fits that did not see them made of them.
struct HeldCells {
  Cells::Columns cells{};
  std::vector<double> truth{};
  std::vector<std::size_t> gaps{};
  Evidence evidence{};
  /// The predictions of the plain fills, in standard form.
  Features plain{};

  void add(const Split& split, const Evidence& more, const Features& plain_fills = {});
  /// With the predictions of these fits alone.
  [[nodiscard]] HeldCells of_fits(std::span<const std::size_t> fits) const;
};

/// A stack learned on held-out cells, and how well it did on them.
struct Validation {
  Stack stack;
  Calibration calibration{};
  /// Whether the stack is clearly better than each variable's mean.
  bool finds_structure = false;
  /// Its mean squared error in standard form.
  double loss = 0;
  HeldOut judged{};

  /// Sets the held-out cells, the expected error and the baseline's. The spreads of the real gaps
  /// carry the expected error over to them, which may be wider or in wilder places.
  void describe(Summary& summary, const Moments& gap_spreads = {}) const;
};

[[nodiscard]] Validation validate(const HeldCells& held, const Units& units,
                                  Stack::Freedom freedom);

[[nodiscard]] SubsetError subset_error(const HeldCells& held, const Units& units, double caution);

/// The errors to expect of gaps with these spreads, from held-out `errors` with those.
[[nodiscard]] Errors carried_over(Errors errors, const Moments& held_spreads,
                                  const Moments& gap_spreads);

}  // namespace tenfill
