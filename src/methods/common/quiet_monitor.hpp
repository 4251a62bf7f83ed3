#pragma once

#include "tenfill/monitor.hpp"

namespace tenfill {

/// For a fit that is a step of another: it can be cancelled, and tells nothing.
class QuietMonitor : public Monitor {
 public:
  explicit QuietMonitor(const Monitor& outer) : outer_(outer) {}

  [[nodiscard]] bool cancelled() const override { return outer_.cancelled(); }

 private:
  const Monitor& outer_;
};

}  // namespace tenfill
