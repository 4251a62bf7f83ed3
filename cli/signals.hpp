#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace tenfill::cli {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP end the job with the status 128 + the signal's
/// number: at once, or, inside a HeldSignals, by way of Monitor::cancelled.
class SignalScope {
 public:
  SignalScope();
  ~SignalScope();
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;

 private:
  std::vector<std::pair<int, struct sigaction>> before_;
};

/// Marks a stretch in which temporary files exist, so that the job must unwind to remove them.
class HeldSignals {
 public:
  HeldSignals();
  ~HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
};

/// The signal that asked for the job to end, or 0.
[[nodiscard]] int stop_signal();

}  // namespace tenfill::cli
