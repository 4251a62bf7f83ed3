#pragma once

#include "select/folds/holdout.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// A fit to Split::train, watched on the held-out cells.
struct Trial {
  /// Null where the fit gave no usable answer.
  std::unique_ptr<Model> model{};
  /// Of the model as it ended.
  Errors errors{};
  /// The least validation error on the way, or infinity.
  double least = std::numeric_limits<double>::infinity();
  /// Whether the watch ended the fit.
  bool cut_short = false;
};

/// Runs trials of one method on one split.
class TrialRunner {
 public:
  TrialRunner(const Method& method, const Split& split, const FitContext& context);

  /// With `patient` the fit runs to its own end; otherwise it ends once its validation error has
  /// stopped falling. Throws what the fit throws.
  [[nodiscard]] Trial run(const Settings& settings, bool patient, Effort effort) const;

 private:
  const Method& method_;
  const Split& split_;
  const FitContext& context_;
  /// This process's part of Split::train.
  Observations train_;
};

}  // namespace tenfill
