#pragma once

#include <string>

#include "tenfill/monitor.hpp"

namespace tenfill {

/// The bookkeeping of an iterative fit: history, progress, cancellation and why it stopped.
///
///     Iterations run(context.monitor, options.iterations, options.tolerance);
///     do { update(); } while (run.next({.change = change}, current));
///     run.describe(model->summary);
class Iterations {
 public:
  /// A fit has converged once Step::change is under `tolerance`; 0 runs all iterations.
  Iterations(Monitor& monitor, int most, double tolerance)
      : monitor_(monitor), most_(most), tolerance_(tolerance) {}

  /// For a sampler or a schedule, to which running all `count` iterations is success.
  Iterations(Monitor& monitor, int count) : Iterations(monitor, count, 0) { scheduled_ = true; }

  /// Records an iteration, and says whether to run another. Throws Interrupted.
  bool next(Step step, const Predictor& current);

  [[nodiscard]] int done() const { return static_cast<int>(history_.size()); }

  /// Sets the iterations, the history, whether the fit converged and why it stopped.
  void describe(Summary& summary) const;

 private:
  enum class End { running, converged, monitor, exhausted };

  Monitor& monitor_;
  int most_;
  double tolerance_;
  bool scheduled_ = false;
  End end_ = End::running;
  std::vector<Step> history_;
};

}  // namespace tenfill
