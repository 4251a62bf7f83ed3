#include "select/trial.hpp"

#include <algorithm>
#include <cmath>

#include "select/folds/sample.hpp"
#include "select/metrics.hpp"

namespace tenfill {
namespace {

/// Adds the validation error to each step, and ends a fit that no longer gains.
class Watch : public Monitor {
 public:
  Watch(const Split& split, Monitor& outer, bool patient)
      : split_(split), outer_(outer), patient_(patient) {}

  [[nodiscard]] bool cancelled() const override { return outer_.cancelled(); }

  void progress(std::string_view /*stage*/, double done) override {
    outer_.progress("trying on held-out cells", done);
  }

  bool inspect(Step& step, const Predictor& current) override {
    constexpr double kGain = 3e-4;
    constexpr int kLeastPatience = 8;
    const double error = errors_of(current.predict(split_.cells), split_.truth).rmse;
    step.validation_rmse = error;
    if (error < least) {
      least = error;
      best_iteration = step.iteration;
    }
    if (error < mark_ * (1 - kGain)) {
      mark_ = error;
      marked_at_ = step.iteration;
    }
    ended = !patient_ && step.iteration >= marked_at_ + std::max(kLeastPatience, marked_at_ / 4);
    return !ended;
  }

  double least = std::numeric_limits<double>::infinity();
  int best_iteration = 0;
  bool ended = false;

 private:
  const Split& split_;
  Monitor& outer_;
  bool patient_;
  /// The error at the last gain worth the name.
  double mark_ = least;
  int marked_at_ = 0;
};

}  // namespace

TrialRunner::TrialRunner(const Method& method, const Split& split, const FitContext& context)
    : method_(method),
      split_(split),
      context_(context),
      train_(own_share(split.train, *context.cluster).to(method.storage)) {}

Trial TrialRunner::run(const Settings& settings, bool patient, Effort effort) const {
  Watch watch(split_, context_.monitor, patient);
  Trial trial{method_.fit(train_, settings,
                          {.monitor = watch,
                           .seed = context_.seed,
                           .effort = effort,
                           .start = context_.start,
                           .cluster = context_.cluster,
                           .device = context_.device})};
  trial.errors = errors_of(trial.model->predict(split_.cells), split_.truth);
  trial.least = std::fmin(watch.least, trial.errors.rmse);
  trial.cut_short = watch.ended;
  trial.model->summary.best_iteration = watch.best_iteration;
  return trial;
}

}  // namespace tenfill
