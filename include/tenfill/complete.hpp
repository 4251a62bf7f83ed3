#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tenfill/method.hpp"

namespace tenfill {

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
};

/// Which gaps to fill, and with what limits.
struct FillRules {
  /// Also fill what nothing informs, such as a wholly empty column.
  bool fill_all = false;
  /// The intervals' coverage. Unset means no intervals.
  std::optional<double> level{};
};

struct Completion {
  /// The whole grid: observed cells bit for bit, NaN where a cell is left missing.
  Values filled;
  /// Grids like `filled`, where FillRules::level is set.
  Values lower;
  Values upper;
  Summary summary;
  std::shared_ptr<const Model> model;
};

/// Fits a model to the observed cells. Throws InputError, FitError or Interrupted. Running out of
/// iterations is not an error: see Summary::converged.
[[nodiscard]] std::unique_ptr<Model> fit(const Observations& data, const Request& request = {});

/// Fits a model and fills the gaps with it.
[[nodiscard]] Completion complete(const Observations& data, const Request& request = {},
                                  const FillRules& rules = {});

}  // namespace tenfill
