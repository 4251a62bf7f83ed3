#include "tenfill/inspect.hpp"

#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/destinations.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"

namespace tenfill::cli {
namespace {

class InspectJob {
 public:
  Subcommand describe();
  void run();

 private:
  Path input_;
  Reading reading_;
  int threads_ = 0;
  Console console_;
};

void InspectJob::run() {
  const ThreadScope threads(threads_);
  const auto dataset = read_dataset(input_, reading_.options);
  Inspection inspection =
      inspect(with_ordered(dataset->observations(), reading_.ordered), dataset->hidden_rows());
  inspection.file = dataset->describe();
  inspection.warnings = dataset->warnings();
  if (inspection.missing_code) {
    inspection.warnings.push_back(inspection.missing_code->advice("--missing "));
  }
  console_.result(console_.json ? to_json(inspection) : to_text(inspection));
}

Subcommand InspectJob::describe() {
  const FlagGroup files{
      "Files", {{"IN", "", "The file; - is a table on standard input", into(input_), Times::once}}};
  FlagGroup reading = reading_flags(reading_);
  reading.add({threads_flag(threads_)});
  return {"inspect",
          "Show how a file is understood: its shape, its axes and its gaps",
          {files, reading, message_flags(console_)},
          {"inspect sensors.csv", "inspect sea.nc --variable SST --json"}};
}

}  // namespace

Subcommand inspect_subcommand() { return subcommand_of<InspectJob>(); }

}  // namespace tenfill::cli
