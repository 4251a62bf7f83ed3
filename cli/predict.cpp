#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/destinations.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"
#include "tenfill/model_file.hpp"

namespace tenfill::cli {
namespace {

class PredictJob {
 public:
  Subcommand describe();
  void run();

 private:
  Path model_;
  Path cells_;
  Answers answers_;
  ReadOptions options_;
  FillRules rules_;
  int threads_ = 0;
  Console console_;
};

void PredictJob::run() {
  check_distinct(answers_.paths(), {model_}, console_);
  check_distinct({answers_.lower, answers_.upper}, {cells_}, console_);
  const ThreadScope threads(threads_);
  const SavedModel saved = read_model(model_);
  if (options_.index.empty()) options_.index = saved.index;
  if (options_.value.empty()) options_.value = saved.value;
  const auto asked = read_cells(cells_, saved.axes, options_);
  answers_.check_for(*asked);
  rules_.level = answers_.wanted_level();
  const auto model = saved.restore();
  // They tell of the fit, and were said then.
  model->summary.notes.clear();
  Completion result = predict(*model, saved.axes, asked->cells(), rules_);
  result.summary.unseen = std::max(result.summary.unseen, asked->unseen());
  write_together(console_, [&](Outputs& outputs) { answers_.write_for(*asked, result, outputs); });
  console_.summarise(result.summary);
}

Subcommand PredictJob::describe() {
  FlagGroup files{
      "Files",
      {{"MODEL", "", "A model file from fit", into(model_), Times::once},
       {"CELLS", "", "The cells to predict, in a file like the one that was fitted", into(cells_),
        Times::once},
       {"-o,--output", "OUT", "Where to write the same rows with their predictions, or -",
        into(answers_.values), Times::once}}};
  files.add(answers_.interval_flags());
  return {"predict",
          "Ask a saved model for listed cells",
          {files,
           {"Predicting", {bounds_flag(rules_.bounds), threads_flag(threads_)}},
           cell_reading_flags(options_),
           message_flags(console_)},
          {"predict model pairs.csv -o predicted.csv"}};
}

}  // namespace

Subcommand predict_subcommand() { return subcommand_of<PredictJob>(); }

}  // namespace tenfill::cli
