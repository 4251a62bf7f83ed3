#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/method.hpp"

namespace tenfill {

/// Where to compute. `any` takes a card for a large job that gains by it.
enum class Device { any, cpu, cuda };

/// How to fit. The defaults need no change.
struct Request {
  std::string method = "auto";
  /// A setting that is given is used as given; the others are chosen from the data.
  Settings settings{};
  Effort effort = Effort::normal;
  std::uint64_t seed = 0;
  /// 0 means all usable cores.
  int threads = 0;
  /// Whether to hold cells out for an expected error and intervals. Unset, methods that search or
  /// can overfit do, and the others run once on all cells.
  std::optional<bool> validate{};
  /// Progress and cancellation; may be null.
  Monitor* monitor = nullptr;
  /// As in FitContext.
  const Cluster* cluster = &kOneProcess;
  Checkpoint* checkpoint = nullptr;
  /// As in FitContext; complete() sets it.
  std::span<const std::uint8_t> unwanted{};
  Device device = Device::any;
};

/// Limits on the fills. Observed cells outside them stay as they are.
struct Bounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// The label, or else the number from 0, of an index of the last axis. Empty means every cell.
  std::string column{};
};

/// Which gaps to fill, and with what limits.
struct FillRules {
  /// Also fill what nothing informs, such as a wholly empty column.
  bool fill_all = false;
  /// The intervals' coverage. Unset means no intervals.
  std::optional<double> level{};
  /// A fill keeps to all that apply to it.
  std::vector<Bounds> bounds{};
  /// Runs of more missing steps than this stay wholly missing. Runs lie along the time axis, or
  /// else the first ordered axis, or else the first.
  std::optional<std::size_t> max_gap{};
  /// Empty indices of the first axis that only keep the others apart, such as timestamps that a
  /// table skips. They stay NaN, and the summary's shape and counts leave them out.
  std::vector<std::size_t> hidden_rows{};
};

struct Completion {
  /// From complete(), the whole grid: observed cells bit for bit, NaN where a cell is left missing.
  /// From the other calls, a value for each cell asked for.
  Values filled;
  /// Like `filled`, where FillRules::level is set.
  Values lower;
  Values upper;
  Summary summary;
  /// Null where no fit was needed, and from predict().
  std::shared_ptr<const Model> model;
  /// Gives a plausible completion like `filled` for each number, for multiple imputation. Empty
  /// where no cells were held out.
  std::function<Values(std::size_t)> draw;
};

/// Fits a model to the observed cells. Throws InputError, FitError or Interrupted. Running out of
/// iterations is not an error: see Summary::converged.
[[nodiscard]] std::unique_ptr<Model> fit(const Observations& data, const Request& request = {});

/// Fits a model and fills the gaps with it. Asking for intervals turns Request::validate on.
[[nodiscard]] Completion complete(const Observations& data, const Request& request = {},
                                  const FillRules& rules = {});

/// Fits a model and asks it for these cells alone. Of the rules, the level and the bounds apply.
[[nodiscard]] Completion complete_at(const Observations& data, const Cells& cells,
                                     const Request& request = {}, const FillRules& rules = {});

/// As complete_at, for the gaps of a list: cells that it names without a value. Where the list
/// names most of its grid, what nothing informs stays missing, as in complete().
[[nodiscard]] Completion complete_gaps(const Observations& data, const Cells& gaps,
                                       const Request& request = {}, const FillRules& rules = {});

/// Fills new data from a fitted model, without a search: new rows, later steps, new users. `axes`
/// are those that it was fitted to. Variables, labels and ids are matched by name. Of the request,
/// the seed, the threads and the monitor apply. Given `gaps`, only these cells of a list are
/// filled.
[[nodiscard]] Completion complete_with(const std::shared_ptr<const Model>& model,
                                       const std::vector<Axis>& axes, const Observations& data,
                                       const Request& request = {}, const FillRules& rules = {},
                                       const Cells* gaps = nullptr);

/// The variables that a model was fitted to, with their kinds and labels; none for plain numbers.
/// Give them to ReadOptions::known, so that new data is read as that was.
[[nodiscard]] std::vector<Variable> variables_of(const Model& model);

/// Asks a model, fitted to data with these axes, for these cells. An index past the end of time
/// asks for a forecast.
/// Throws FitError where a prediction is not finite.
[[nodiscard]] Completion predict(const Model& model, const std::vector<Axis>& axes,
                                 const Cells& cells, const FillRules& rules = {});

/// Throws InputError for an unknown method or setting, which needs no data to find.
void check_request(const Request& request);
/// Also for data in which nothing is observed.
void check_request(const Request& request, const Observations& data);

/// The axis that a name, or a number from 0, stands for. Throws InputError, listing the axes.
[[nodiscard]] std::size_t find_axis(const std::vector<Axis>& axes, std::string_view name);

/// The same observations, with neighbours alike along the named axes and along no other. The one
/// name "none" leaves no axis ordered, and no names change nothing.
[[nodiscard]] Observations with_ordered(const Observations& data,
                                        const std::vector<std::string>& names);

}  // namespace tenfill
