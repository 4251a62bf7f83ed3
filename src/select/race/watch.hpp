#pragma once

#include "select/folds/holdout.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// How a fit's error on held-out cells went.
struct LearningCurve {
  std::vector<Step> history{};
  int best_iteration = 0;
  /// The least error on the way, and that of the fit as it ended.
  double least = HUGE_VAL;
  double last = HUGE_VAL;
  /// Whether the fit was ended because the error had stopped falling.
  bool cut_short = false;
};

/// Adds the error on held-out cells to each step of a fit.
class Watch : public Monitor {
 public:
  /// With `patient` the fit runs to its own end; otherwise it ends once it no longer gains.
  Watch(const Cells& cells, std::vector<double> truth, Monitor& outer, bool patient)
      : cells_(cells), truth_(std::move(truth)), outer_(outer), patient_(patient) {}

  [[nodiscard]] bool cancelled() const override { return outer_.cancelled(); }
  void progress(std::string_view stage, double done) override;
  bool inspect(Step& step, const Predictor& current) override;

  /// Of the fit that gave this model.
  [[nodiscard]] LearningCurve curve(const Model& model) const;

 private:
  const Cells& cells_;
  std::vector<double> truth_;
  Monitor& outer_;
  bool patient_;
  LearningCurve seen_;
  /// The error at the last gain worth the name.
  double mark_ = HUGE_VAL;
  int marked_at_ = 0;
};

}  // namespace tenfill
