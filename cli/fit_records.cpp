#include "cli/fit_records.hpp"

#include "cli/arguments.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {

std::vector<Flag> FitRecords::flags() {
  return {{"--history", "FILE.csv", "Also write the cost and both errors at each iteration",
           into(history)}};
}

void FitRecords::prepare(Request& request) const {
  for (const Path& path : {history, report}) {
    if (path.empty()) continue;
    probe([&] { check_writable(path); });
    if (!request.validate) request.validate = true;
  }
}

void FitRecords::write(const Summary& summary, Outputs& outputs) const {
  if (!history.empty()) outputs.write(history, history_csv(summary));
}

}  // namespace tenfill::cli
