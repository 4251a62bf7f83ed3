#pragma once

#include "cli/destinations.hpp"
#include "tenfill/report.hpp"

namespace tenfill::cli {

[[nodiscard]] Flag report_flag(Path& report);

/// The files that tell how a fit went, for `fill` and `fit`.
struct FitRecords {
  Path history;
  Path report;

  [[nodiscard]] std::vector<Flag> flags();
  /// Checks that they can be written, and has the fit hold out the cells that they tell of.
  void prepare(Request& request) const;
  void write(const FitReport& fit, Outputs& outputs) const;
};

}  // namespace tenfill::cli
