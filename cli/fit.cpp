#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/cluster/checkpoint_file.hpp"
#include "cli/cluster/job.hpp"
#include "cli/cluster/shares.hpp"
#include "cli/common_flags.hpp"
#include "cli/factors.hpp"
#include "cli/fit_records.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"
#include "table/plan.hpp"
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
  [[nodiscard]] Observations read_share();
  void save(const Model& model, const Observations& data, Cells observed);

  Path input_;
  Path output_;
  Path factors_;
  Path checkpoint_;
  FitRecords records_;
  Reading reading_;
  Request request_;
  Console console_;
};

void FitJob::check_call() {
  if (!factors_.empty() && request_.method == "auto") {
    request_.method = "bayes";
    console_.message(
        "A blend has no factors, so --factors fits bayes; --method chooses another.\n");
  }
  if (!factors_.empty() && find_method(request_.method).storage != Storage::list) {
    throw InputError(
        fmt::format("--factors: {} has no factors; als, bayes and nmf have them", request_.method));
  }
  check_request(request_);
  if (request_.cluster->size() > 1 && !records_.report.empty()) {
    throw InputError("--report needs all cells in one process; run it without mpirun");
  }
  check_distinct({output_, factors_, checkpoint_, records_.history, records_.report},
                 {input_, reading_.options.mask}, console_);
  probe([&] {
    if (request_.cluster->self() != 0) return;
    check_writable(output_);
    if (!checkpoint_.empty()) check_writable(checkpoint_);
    if (!factors_.empty()) check_writable_folder(factors_);
  });
  records_.prepare(request_);
}

// The file's own rows are let go here: a long list needs the memory for its fit.
Observations FitJob::read_share() {
  reading_.options.part = request_.cluster->self();
  reading_.options.parts = request_.cluster->size();
  const auto dataset = reading_.read(input_, request_.method, console_);
  const bool idle = reading_.options.parts > 1 && dataset->observations().count() == 0;
  if (idle) {
    throw InputError(fmt::format("{}: there are too few rows to share among {} processes",
                                 input_.string(), reading_.options.parts));
  }
  // New data is to be read as the same long table, however few its rows.
  const auto* planned = dynamic_cast<const table::PlannedDataset*>(dataset.get());
  if (planned != nullptr && planned->plan().listed() && reading_.options.index.empty()) {
    reading_.options.index = planned->plan().index;
    reading_.options.value = planned->plan().value;
  }
  return reading_.observations(*dataset);
}

void FitJob::save(const Model& model, const Observations& data, Cells observed) {
  const SavedModel saved{.axes = data.axes(),
                         .state = model.state(),
                         .summary = model.summary,
                         .index = reading_.options.index,
                         .value = reading_.options.value,
                         .observed = std::move(observed)};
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
  const auto job = join_job();
  request_.cluster = job.get();
  console_.quiet |= job->self() != 0;
  std::optional<CheckpointFile> checkpoint;
  if (!checkpoint_.empty()) request_.checkpoint = &checkpoint.emplace(checkpoint_, *job, console_);
  check_call();
  const ThreadScope threads(request_.threads);
  const Observations data = join_shares(read_share(), *job);
  if (job->self() == 0) warn_of_missing_code(data, console_);
  request_.monitor = &console_;
  const auto model = fit(data, request_);
  if (job->size() > 1) {
    model->summary.notes.push_back(
        fmt::format("{} processes shared the fit; the first received {} bytes.", job->size(),
                    job->bytes_received()));
  }
  Cells observed = cells_to_save(data, *job);
  job->leave();
  if (job->self() != 0) return;
  save(*model, data, std::move(observed));
  if (checkpoint) checkpoint->remove();
  console_.summarise(model->summary);
}

Subcommand FitJob::describe() {
  FlagGroup files{
      "Files",
      {{"IN", "", "The data; - is a table on standard input", into(input_), Times::once},
       {"-o,--output", "MODEL", "The model file to write", into(output_), Times::once},
       {"--factors", "DIR",
        "Also write a factor model's biases and factors, as a CSV for each axis", into(factors_)},
       {"--checkpoint", "FILE",
        "Keep the progress of als or bayes here, and go on from it after a kill",
        into(checkpoint_)}}};
  files.add(records_.flags());
  return {"fit",
          "Fit a model and save it, for fill --model, predict and top",
          {files, reading_flags(reading_), fitting_flags(request_), message_flags(console_)},
          {"fit ratings.csv --index user,film,day:month --value stars -o model",
           "fit cells.tns --method als --set rank=8 -o model --factors factors"}};
}

}  // namespace

Subcommand fit_subcommand() { return subcommand_of<FitJob>(); }

}  // namespace tenfill::cli
