#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/common_flags.hpp"
#include "cli/fit_records.hpp"
#include "cli/subcommands.hpp"
#include "core/parallel.hpp"
#include "io/format.hpp"
#include "run/axes.hpp"
#include "run/matching.hpp"
#include "tenfill/inspect.hpp"
#include "tenfill/model_file.hpp"

namespace tenfill::cli {
namespace {

class FillJob {
 public:
  Subcommand describe();
  void run();

  std::string call;

 private:
  void check_call();
  void load_model();
  void check_missing_code(bool has_gaps);
  [[nodiscard]] bool wants_whole_grid() const;
  void fill_grid();
  void fill_list_gaps();
  void fill_asked_cells();
  /// `write` gives the files that differ with the kind of job; `grid` is the fill where it is a
  /// whole grid.
  void finish(const Completion& result, const Values& grid,
              const std::function<void(Outputs&)>& write);

  Path input_;
  Path at_;
  Path flags_;
  Path model_file_;
  /// Of --model.
  std::shared_ptr<const Model> model_;
  std::vector<Axis> model_axes_;
  Answers answers_;
  FitRecords records_;
  Reading reading_;
  Request request_;
  FillRules rules_;
  Console console_;
  std::unique_ptr<Dataset> dataset_;
  Observations data_;
};

void FillJob::check_call() {
  check_request(request_);
  std::vector<Path> others{answers_.lower, answers_.upper, flags_, records_.history,
                           records_.report};
  for (std::size_t number = 0; number < answers_.draws; ++number)
    others.push_back(answers_.draw_path(number));
  std::vector<Path> inputs{reading_.options.mask, reading_.options.leave, model_file_};
  for (const auto& [axis, file] : reading_.options.side) inputs.push_back(file);
  check_distinct({answers_.values}, inputs, console_);
  inputs.insert(inputs.end(), {input_, at_});
  check_distinct(others, inputs, console_);
  if (answers_.draws > 0 && request_.validate == false)
    throw InputError("--draws needs cells to be held out");
  if (answers_.draws > 0) request_.validate = true;
  // OUT may replace the file that it fills in, but predictions may not replace the data.
  for (const Path& other : others) {
    check_distinct({answers_.values, other}, {at_.empty() ? Path() : input_}, console_);
  }
  if (!at_.empty() && (!flags_.empty() || rules_.max_gap)) {
    throw InputError("--at asks for every cell that it lists, so takes no --flags or --max-gap");
  }
  if (input_ == "-" && at_ == "-") throw InputError("IN and --at cannot both be standard input");
  records_.prepare(request_);
}

void FillJob::load_model() {
  if (request_.method != Request().method || !request_.settings.empty()) {
    throw InputError("--model fills by the saved model, so takes no --method or --set");
  }
  SavedModel saved = read_model(model_file_);
  ReadOptions& options = reading_.options;
  if (options.index.empty()) options.index = saved.index;
  if (options.value.empty()) options.value = saved.value;
  model_ = saved.restore();
  options.known = known_columns(*model_, saved.axes);
  model_axes_ = std::move(saved.axes);
}

void FillJob::check_missing_code(bool has_gaps) {
  if (has_gaps) return warn_of_missing_code(data_, console_);
  const auto code = find_missing_code(data_);
  if (!code) return;
  const std::string message =
      fmt::format("{} has no gaps, but {}", input_.string(), code->advice("--missing "));
  if (!code->certain || !reading_.options.missing.empty()) return console_.warn(message);
  throw InputError(message + " (or --missing nan, to take the file as it is)");
}

void FillJob::run() {
  check_call();
  const ThreadScope threads(request_.threads);
  if (!model_file_.empty()) load_model();
  reading_.with_drivers = at_.empty() && model_file_.empty();
  dataset_ = reading_.read(input_, request_.method, console_);
  data_ = reading_.observations(*dataset_);
  request_.monitor = &console_;
  rules_.level = answers_.wanted_level();
  rules_.bounds.push_back({dataset_->range().least, dataset_->range().most});
  if (!at_.empty()) return fill_asked_cells();

  probe([&] {
    for (const Path& path : answers_.paths()) check_output(*dataset_, path);
    if (!flags_.empty()) check_flags_output(*dataset_, flags_);
  });
  wants_whole_grid() ? fill_grid() : fill_list_gaps();
}

bool FillJob::wants_whole_grid() const {
  const CellFile* gaps = dataset_->gaps();
  if (gaps == nullptr || rules_.fill_all || holds_whole_grid(answers_.values)) return true;
  // A file of coordinates has no rows without a value: its gaps are the cells that it leaves out.
  // Those of a large, very sparse list are too many to write unasked.
  const std::size_t most_cells = std::max<std::size_t>(10'000'000, 100 * data_.count());
  return !io::format_named(dataset_->format)->sheet && gaps->cells().size() == 0 &&
         cell_count(data_.shape()) <= most_cells;
}

void FillJob::fill_grid() {
  rules_.hidden_rows = dataset_->hidden_rows();
  Shape shown = data_.shape();
  shown[0] -= rules_.hidden_rows.size();
  check_missing_code(data_.count() < cell_count(shown));
  const Completion result = model_ ? complete_with(model_, model_axes_, data_, request_, rules_)
                                   : complete(data_, request_, rules_);
  finish(result, result.filled, [&](Outputs& outputs) {
    answers_.write(result, [&](const Values& grid, const Path& path) {
      write_filled(*dataset_, grid, path, outputs);
    });
    if (!flags_.empty()) write_flags(*dataset_, result.filled, flags_, outputs);
  });
}

void FillJob::fill_list_gaps() {
  const Cells& gaps = dataset_->gaps()->cells();
  check_missing_code(gaps.size() > 0);
  if (gaps.size() == 0 && data_.count() < cell_count(data_.shape())) {
    console_.warn(
        "every row has a value, so nothing is filled; --at CELLS asks for cells that are not "
        "listed, and --fill-all for the whole grid");
  }
  const Completion result = model_
                                ? complete_with(model_, model_axes_, data_, request_, rules_, &gaps)
                                : complete_gaps(data_, gaps, request_, rules_);
  finish(result, {}, [&](Outputs& outputs) {
    answers_.write(result, [&](const Values& values, const Path& path) {
      write_gaps(*dataset_, values, path, outputs);
    });
    if (flags_.empty()) return;
    if (io::flags_by_row(*dataset_, flags_))
      return io::write_row_flags(*dataset_, result.filled, flags_, outputs);
    std::vector<double> grid = data_.to(Storage::dense).values().copy<double>();
    const auto offsets = gaps.offsets(data_.shape());
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      if (offsets[k] < grid.size()) grid[offsets[k]] = result.filled[k];
    }
    write_flags(*dataset_, std::move(grid), flags_, outputs);
  });
}

void FillJob::fill_asked_cells() {
  if (model_) data_ = with_ids_of(data_, model_axes_);
  rules_.fill_all = true;  // a cell that is asked for gets an answer
  const auto asked = read_cells(at_, data_.axes(), reading_.options);
  answers_.check_for(*asked);
  warn_of_missing_code(data_, console_);
  dataset_.reset();  // a long list needs the memory for its fit
  Completion result =
      model_ ? complete_with(model_, model_axes_, data_, request_, rules_, &asked->cells())
             : complete_at(data_, asked->cells(), request_, rules_);
  result.summary.unseen = std::max(result.summary.unseen, asked->unseen());
  finish(result, {}, [&](Outputs& outputs) { answers_.write_for(*asked, result, outputs); });
}

void FillJob::finish(const Completion& result, const Values& grid,
                     const std::function<void(Outputs&)>& write) {
  rules_.level = answers_.level;  // for the report's band
  write_together(console_, [&](Outputs& outputs) {
    write(outputs);
    records_.write({.input = input_.string(),
                    .command = call,
                    .data = data_,
                    .summary = console_.with_warnings(result.summary),
                    .model = result.model.get(),
                    .filled = grid,
                    .rules = rules_,
                    .picture = dataset_ ? dataset_->picture() : std::nullopt},
                   outputs);
  });
  console_.summarise(result.summary);
}

Subcommand FillJob::describe() {
  FlagGroup files{
      "Files",
      {{"IN", "", "The file with gaps; - is a table on standard input", into(input_), Times::once},
       {"-o,--output", "OUT", "Where to write, in the format of its extension; may be IN, or -",
        into(answers_.values), Times::once},
       {"--at", "CELLS", "Predict only the cells that this file lists, and write its rows to OUT",
        into(at_)},
       {"--model", "MODEL", "Fill from a model that fit saved, without a search",
        into(model_file_)},
       {"--draws", "M",
        "Also write M plausible completions: beside out.csv, out.1.csv to out.M.csv",
        [this](const std::string& text) {
          answers_.draws = count_from(text, 1, Answers::kMostDraws);
        }},
       {"--lossy", "", "Allow JPEG output, which changes observed pixels slightly",
        switch_on(reading_.options.lossy)},
       {"--flags", "FILE", "Also write 1 where a cell was filled and 0 elsewhere", into(flags_)}}};
  files.add(answers_.interval_flags());
  files.add(records_.flags());
  const FlagGroup what{
      "What to fill",
      {{"--fill-all", "",
        "Also fill what nothing informs, such as an empty column; write a long table's whole grid",
        switch_on(rules_.fill_all)},
       {"--max-gap", "K", "Leave runs of more than K missing steps wholly missing",
        [this](const std::string& text) { rules_.max_gap = count_from(text); }},
       bounds_flag(rules_.bounds),
       {"--complete-time", "", "Add the rows of timestamps that a table skips",
        switch_on(reading_.options.complete_time)},
       {"--horizon", "K", "Add K steps after the end, and fill them",
        [this](const std::string& text) { reading_.options.horizon = count_from(text); }}}};
  return {
      "fill",
      "Fill the gaps of a file, and write it back in kind",
      {files, what, reading_flags(reading_), fitting_flags(request_), message_flags(console_)},
      {"fill sensors.csv -o filled.csv --lower low.csv --upper high.csv",
       "fill survey.csv -o filled.csv --draws 20", "fill next-week.csv --model model -o filled.csv",
       "fill traffic.mat --missing 0 --method tnn -o filled.npy",
       "fill train.csv --index user,film --value stars --at test.csv -o out.csv"}};
}

}  // namespace

Subcommand fill_subcommand() { return subcommand_of<FillJob>(); }

}  // namespace tenfill::cli
