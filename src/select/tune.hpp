#pragma once

#include "select/folds/holdout.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// What held-out cells chose for one method.
struct Tuning {
  /// For the refit on all cells: the given settings, the chosen ones and when to stop.
  Settings settings;
  /// The best fit to Split::train. Its summary has the history with validation errors, and
  /// the candidates.
  std::unique_ptr<Model> model;
  /// Set where given settings overfit.
  std::optional<std::string> overfit{};
};

/// Chooses, on the held-out cells, whichever of the method's searched settings are not given, and
/// the stopping point of a method that stops early.
[[nodiscard]] Tuning tune(const Method& method, const Split& split, const Settings& given,
                          const FitContext& context);

}  // namespace tenfill
