#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/factors.hpp"
#include "cli/fit_records.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"
#include "tenfill/model_file.hpp"

namespace tenfill::cli {
namespace {

class FitJob {
 public:
  Subcommand describe();
  void run();

  std::string call;

 private:
  void check_call();
  void save(const Model& model, const Observations& data);

  Path input_;
  Path output_;
  Path factors_;
  FitRecords records_;
  Reading reading_;
  Request request_;
  Console console_;
};

void FitJob::check_call() {
  check_request(request_);
  check_distinct({output_, factors_, records_.history, records_.report},
                 {input_, reading_.options.mask}, console_);
  probe([&] {
    check_writable(output_);
    if (!factors_.empty()) check_writable_folder(factors_);
  });
  records_.prepare(request_);
}

void FitJob::save(const Model& model, const Observations& data) {
  const SavedModel saved{.axes = data.axes(),
                         .state = model.state(),
                         .summary = model.summary,
                         .index = reading_.options.index,
                         .value = reading_.options.value,
                         .observed = data.to(Storage::list).cells()};
  write_together(console_, [&](Outputs& outputs) {
    if (!factors_.empty())
      write_factors(model.factors(), data.axes(), outputs.stage_folder(factors_));
    write_model(saved, output_, outputs);
    records_.write({.input = input_.string(),
                    .command = call,
                    .data = data,
                    .summary = console_.with_warnings(model.summary),
                    .model = &model},
                   outputs);
  });
}

void FitJob::run() {
  check_call();
  const ThreadScope threads(request_.threads);
  // The file's own rows are let go here: a long list needs the memory for its fit.
  const Observations data =
      reading_.observations(*reading_.read(input_, request_.method, console_));
  warn_of_missing_code(data, console_);
  request_.monitor = &console_;
  const auto model = fit(data, request_);
  save(*model, data);
  console_.summarise(model->summary);
}

Subcommand FitJob::describe() {
  FlagGroup files{
      "Files",
      {{"IN", "", "The data; - is a table on standard input", into(input_), Times::once},
       {"-o,--output", "MODEL", "The model file to write", into(output_), Times::once},
       {"--factors", "DIR",
        "Also write a factor model's biases and factors, as a CSV for each axis", into(factors_)}}};
  files.add(records_.flags());
  return {"fit",
          "Fit a model and save it, for predict and top",
          {files, reading_flags(reading_), fitting_flags(request_), message_flags(console_)},
          {"fit ratings.csv --index user,film,day:month --value stars -o model",
           "fit cells.tns --method als --set rank=8 -o model --factors factors"}};
}

}  // namespace

Subcommand fit_subcommand() { return subcommand_of<FitJob>(); }

}  // namespace tenfill::cli
