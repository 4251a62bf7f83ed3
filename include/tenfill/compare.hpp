#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenfill/method.hpp"

namespace tenfill {

/// Which observations to hide from the methods, to judge them by.
struct Hiding {
  enum class Pattern {
    /// Single cells. All observations of a cell go together.
    random,
    /// Every cell along `axis`; by default the last.
    fibres,
    /// Runs along `axis`; by default squares of the ordered axes of an image or map, or else runs
    /// along time, or else along the longest axis.
    blocks,
    /// The last steps of `axis`; by default time, or else an ordered axis, or else a grid's first
    /// axis or a list's last.
    latest
  };

  Pattern pattern = Pattern::random;
  /// The share of the observations to hide, as nearly as the pattern allows.
  double fraction = 0.2;
  std::optional<std::size_t> axis{};
};

/// In the order of Hiding::Pattern.
[[nodiscard]] const std::vector<std::string>& hiding_patterns();

/// Some data, and one way to judge methods on it: a row of the table.
struct Problem {
  /// Names the data.
  std::string input;
  Observations data;
  Hiding hiding{};
  /// Where there are any, these cells judge and nothing is hidden. An index may be kUnseen.
  Cells test_cells{};
  std::vector<double> test_values{};
};

struct Contender {
  /// Its name in the results.
  std::string label;
  std::string method;
  /// As in Request: what is not given is chosen from the cells that are not hidden.
  Settings settings{};
};

enum class Metric { rmse, mae, mape };

struct CompareOptions {
  /// How often each problem is split and fitted. Unset, 3 times, or once for a split that is fixed.
  std::optional<std::size_t> repeats{};
  Metric rank_by = Metric::rmse;
  Effort effort = Effort::normal;
  std::uint64_t seed = 0;
  /// 0 means all usable cores.
  int threads = 0;
  /// Progress and cancellation; may be null.
  Monitor* monitor = nullptr;
};

struct Scores {
  double rmse = kNaN;
  double mae = kNaN;
  /// In per cent, over the cells whose true value is not 0.
  double mape = kNaN;
  /// All of the fit, search included.
  double seconds = kNaN;
  double iterations = kNaN;

  [[nodiscard]] double of(Metric metric) const {
    return metric == Metric::rmse ? rmse : metric == Metric::mae ? mae : mape;
  }
};

/// How one contender did on one problem.
struct Entry {
  /// One for each repeat; none where it failed.
  std::vector<Scores> runs;
  Scores mean;
  /// The standard deviation over the repeats; NaN for one.
  Scores deviation;
  /// Why it gave no answer, or empty.
  std::string failure;
};

struct ProblemResult {
  std::string input;
  /// "random:0.2", or "test".
  std::string split;
  /// Whether each repeat has the same cells, with another seed for the methods.
  bool fixed = false;
  /// The observations that were fitted and that judged, in the first repeat.
  std::size_t train = 0;
  std::size_t test = 0;
  /// One for each contender.
  std::vector<Entry> entries;
};

/// Wilcoxon's signed-rank test of two contenders, two-sided.
struct PairTest {
  std::size_t first = 0;
  std::size_t second = 0;
  /// The blocks in which the first had the smaller error, and the larger.
  std::size_t wins = 0;
  std::size_t losses = 0;
  /// The smaller of the two sums of ranks.
  double statistic = 0;
  double p = 1;
  /// Allows for the number of pairs tested (Holm).
  double p_holm = 1;
};

/// The tests of Demšar, "Statistical comparisons of classifiers over multiple data sets", JMLR 7.
struct RankTests {
  std::size_t blocks = 0;
  /// For each contender; 1 is the best.
  std::vector<double> mean_ranks;
  /// Friedman's statistic, corrected for ties.
  double chi_squared = kNaN;
  double chi_squared_p = kNaN;
  /// Iman and Davenport's F. Where all blocks agree it is infinite, and p is the exact chance of
  /// that.
  double f = kNaN;
  double f_p = kNaN;
  /// Nemenyi's: mean ranks further apart than this differ at the 5 % level.
  double critical_difference = kNaN;
  std::vector<PairTest> pairs;
};

/// For errors[block][contender], with two or more of each. NaN is a failure: it ranks last, and
/// Wilcoxon's test leaves its block out.
[[nodiscard]] RankTests rank_tests(const std::vector<std::vector<double>>& errors);

struct Comparison {
  /// The contenders' labels.
  std::vector<std::string> methods;
  Metric rank_by = Metric::rmse;
  std::vector<ProblemResult> problems;
  /// The blocks are the problems or, with fewer than three, their repeats. Unset with one contender
  /// or one block.
  std::optional<RankTests> tests;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// Fits every contender to the same splits of every problem. One that fails on a problem is
/// recorded and the run goes on; FitError is thrown if nothing succeeds.
[[nodiscard]] Comparison compare(const std::vector<Problem>& problems,
                                 const std::vector<Contender>& contenders,
                                 const CompareOptions& options = {});

/// "rmse", "mae", "mape", in the order of Metric.
[[nodiscard]] const std::vector<std::string>& metric_names();

/// The table and the tests, without the warnings.
[[nodiscard]] std::string to_text(const Comparison& comparison);
/// A row for each problem and contender.
[[nodiscard]] std::string to_csv(const Comparison& comparison);
[[nodiscard]] std::string to_json(const Comparison& comparison);

}  // namespace tenfill
