#include "cli/fit_records.hpp"

#include "cli/arguments.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {

Flag report_flag(Path& report) {
  return {"--report", "FILE.html",
          "Also write a page that shows the result and how far to trust it", into(report)};
}

std::vector<Flag> FitRecords::flags() {
  return {{"--history", "FILE.csv", "Also write the cost and both errors at each iteration",
           into(history)},
          report_flag(report)};
}

void FitRecords::prepare(Request& request) const {
  for (const Path& path : {history, report}) {
    if (path.empty()) continue;
    probe([&] { check_writable(path); });
    if (!request.validate) request.validate = true;
  }
}

void FitRecords::write(const FitReport& fit, Outputs& outputs) const {
  if (!history.empty()) outputs.write(history, history_csv(fit.summary));
  if (!report.empty()) outputs.write(report, to_html(fit));
}

}  // namespace tenfill::cli
