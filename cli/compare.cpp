#include "cli/arguments.hpp"
#include "cli/compare_problems.hpp"
#include "cli/fit_records.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"

namespace tenfill::cli {
namespace {

class CompareJob {
 public:
  Subcommand describe();
  void run();

  std::string call;

 private:
  void check_call();
  [[nodiscard]] std::vector<Problem> read_problems();
  [[nodiscard]] FlagGroup split_flags();

  std::vector<Path> inputs_;
  std::vector<Path> tests_;
  std::vector<NamedHiding> hidings_;
  std::vector<std::string> methods_;
  std::vector<std::string> settings_;
  Path output_;
  Path report_;
  bool csv_ = false;
  Reading reading_;
  CompareOptions options_;
  Console console_;
};

void CompareJob::check_call() {
  if (!tests_.empty() && !hidings_.empty()) throw InputError("give --hide or --test, not both");
  if (!tests_.empty() && tests_.size() != inputs_.size()) {
    throw InputError("give one --test for each input, in the same order");
  }
  if (csv_ && console_.json) throw InputError("give --csv or --json, not both");
  if (output_ == "-") output_.clear();
  check_distinct({output_, report_}, inputs_, console_);
  check_distinct({output_, report_}, tests_, console_);
  probe([&] {
    for (const Path& path : {output_, report_}) {
      if (!path.empty()) check_writable(path);
    }
  });
  if (hidings_.empty()) hidings_.emplace_back();
}

std::vector<Problem> CompareJob::read_problems() {
  std::vector<Problem> problems;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const Observations data = reading_.observations(*reading_.read(inputs_[k], "", console_));
    warn_of_missing_code(data, console_);
    for (const NamedHiding& each : hidings_) {
      Problem& problem = problems.emplace_back(Problem{inputs_[k].string(), data, each.hiding});
      if (!each.axis.empty()) problem.hiding.axis = find_axis(data.axes(), each.axis);
      if (!tests_.empty()) read_test(problem, tests_[k], reading_, console_);
    }
  }
  return problems;
}

void CompareJob::run() {
  const auto contenders = contenders_from(methods_, settings_);
  check_call();
  const ThreadScope threads(options_.threads);
  options_.monitor = &console_;
  Comparison comparison = compare(read_problems(), contenders, options_);
  for (const std::string& warning : comparison.warnings) console_.warn(warning);
  comparison.warnings = console_.warnings();
  write_together(console_, [&](Outputs& outputs) {
    if (!report_.empty()) outputs.write(report_, to_html(comparison, call));
    if (output_.empty()) return;
    outputs.write(output_, output_.extension() == ".json"  ? to_json(comparison)
                           : output_.extension() == ".csv" ? to_csv(comparison)
                                                           : to_text(comparison));
  });
  console_.result(console_.json ? to_json(comparison)
                  : csv_        ? to_csv(comparison)
                                : to_text(comparison));
}

FlagGroup CompareJob::split_flags() {
  const auto hide = [this](const std::string& text) {
    for (const std::string& word : list_from(text)) hidings_.push_back(hiding_from(word));
  };
  return {"Judging",
          {{"--hide", "PATTERN:FRACTION[:AXIS]",
            "What to hide and then predict: random cells, whole fibres, blocks, or the latest "
            "steps; the default is random:0.2",
            hide, Times::any},
           {"--test", "FILE", "Hide nothing, and predict the values in this file; one for each IN",
            [this](const std::string& text) { tests_.emplace_back(text); }, Times::any},
           {"--repeats", "N", "How many splits of each kind; the default is 3, or 1 if it is fixed",
            [this](const std::string& text) { options_.repeats = count_from(text, 1, 100'000); }},
           {"--rank-by", "METRIC", "The error that the tests use: rmse (the default), mae or mape",
            [this](const std::string& text) {
              options_.rank_by = static_cast<Metric>(choice_from(text, metric_names()));
            },
            Times::optional, metric_names()}}};
}

Subcommand CompareJob::describe() {
  const FlagGroup files{
      "Files",
      {{"IN", "", "The data", [this](const std::string& text) { inputs_.emplace_back(text); },
        Times::some},
       {"-o,--output", "FILE", "Also write the results: as .csv, as .json, or else as the table",
        into(output_)},
       report_flag(report_)}};
  const FlagGroup fitting{
      "Fitting",
      {{"--methods", "A,B,C", "The methods; one may carry settings, as in als:rank=5",
        into_list(methods_), Times::some, method_names()},
       {"--set", "[METHOD.]KEY=VALUE", "A setting for one method, or for all that have it",
        [this](const std::string& text) { settings_.push_back(text); }, Times::any},
       effort_flag(options_.effort),
       seed_flag(options_.seed),
       threads_flag(options_.threads)}};
  FlagGroup messages = message_flags(console_);
  messages.add({{"--csv", "", "Print the results as CSV", switch_on(csv_)}});
  return {"compare",
          "Score methods on known cells that are hidden from them, and test the differences",
          {files, split_flags(), fitting, reading_flags(reading_), messages},
          {"compare a.npy b.npy --methods auto,tnn,mean --hide blocks:0.3 --repeats 5",
           "compare train.csv --test test.csv --methods als,bayes,bias -o scores.csv"}};
}

}  // namespace

Subcommand compare_subcommand() { return subcommand_of<CompareJob>(); }

}  // namespace tenfill::cli
