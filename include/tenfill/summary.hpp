#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/cells.hpp"
#include "tenfill/schema.hpp"
#include "tenfill/settings.hpp"

namespace tenfill {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct Errors {
  double rmse = kNaN;
  double mae = kNaN;
  /// For a category, in the place of the others: the share of wrong labels.
  double wrong = kNaN;
};

/// One iteration of a fit. What a method does not compute is NaN.
struct Step {
  /// From 1.
  int iteration = 0;
  double cost = kNaN;
  double train_rmse = kNaN;
  double validation_rmse = kNaN;
  /// The figure that is compared with `tolerance`.
  double change = kNaN;
};

/// One thing that a search tried.
struct Candidate {
  std::string name;
  /// On the cells held out to choose.
  Errors errors{};
  /// Its share of the blend.
  double weight = 0;
  /// "chosen", or why it was not.
  std::string outcome{};
};

/// Known cells, and what a fit that never saw them predicted.
struct HeldOut {
  Cells cells;
  std::vector<double> truth;
  std::vector<double> predicted;
  /// The error that the fit expected of each, and what the best plain fill predicted.
  std::vector<double> spreads;
  std::vector<double> baseline;
};

/// What became of one variable.
struct ColumnSummary {
  std::string name;
  Kind kind = Kind::number;
  std::size_t filled = 0;
  std::size_t left_missing = 0;
  /// In its own unit. Unset where it has no gap, or nothing was held out.
  std::optional<Errors> expected{};
  /// The error of the best plain fill.
  std::optional<Errors> baseline{};
  /// Of a running total.
  Restart restart{};
};

/// How a fit went.
struct Summary {
  std::string method;
  /// Given and chosen ones alike.
  Settings settings;
  Shape shape;
  std::size_t observed = 0;
  std::size_t filled = 0;
  std::size_t left_missing = 0;
  /// Observations of a cell that was already listed.
  std::size_t repeated = 0;
  /// Cells asked for with an id that the fitted data did not have.
  std::size_t unseen = 0;
  int iterations = 0;
  bool converged = true;
  /// Why the fit stopped, in words.
  std::string stopped;
  /// All of the fit, search included, without reading and writing.
  double fit_seconds = 0;
  /// The error to expect on the missing cells. Unset where nothing was held out.
  std::optional<Errors> expected;
  /// The error of the best plain fill on the same held-out cells.
  std::optional<Errors> baseline;
  std::vector<Step> history;
  /// The iteration in `history` with the least validation error, or 0.
  int best_iteration = 0;
  std::vector<Candidate> candidates;
  HeldOut held_out;
  /// A few plain lines: what was tried, what was chosen and why.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  /// For a table, or several variables.
  std::vector<ColumnSummary> columns;
  /// Where the fit ran.
  std::string device = "cpu";
};

}  // namespace tenfill
