#pragma once

#include <string_view>

#include "tenfill/error.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The only way out of a running fit. This base class watches nothing.
class Monitor {
 public:
  virtual ~Monitor() = default;

  /// Whether the job is to end now. Called often, from any thread.
  [[nodiscard]] virtual bool cancelled() const { return false; }

  /// What the job is doing, and the share of it that is done. Called from one thread at a time.
  virtual void progress(std::string_view /*stage*/, double /*done*/) {}

  /// Sees each iteration's result and may set `step.validation_rmse`. False stops the fit.
  virtual bool inspect(Step& /*step*/, const Predictor& /*current*/) { return true; }

  /// Throws Interrupted once cancelled.
  void poll() const {
    if (cancelled()) throw Interrupted();
  }
};

}  // namespace tenfill
