#pragma once

#include "select/stack/ensemble.hpp"

namespace tenfill {

/// What a stack learned of short fits to folds, corrected for the final fits, which no held-out
/// cell has judged. It compares the two at the real gaps.
///
/// The final fits agree more and are surer of themselves, so the spreads are widened again. Where
/// they went on from the judged ones, how far they moved shows how much better they are.
struct CarryOver {
  CarryOver(const Ensemble& ensemble, std::span<const std::shared_ptr<const Model>> judged,
            const Surroundings& grid, bool went_on);

  void apply(Stack& stack, Calibration& calibration) const {
    stack.widen(spreads);
    calibration.widen(intervals);
  }

  double spreads = 1;
  /// Beyond the spreads, since small ones shrink the most and intervals must hold for them too.
  double intervals = 1;
};

}  // namespace tenfill
