#include "tenfill/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "run/compare/hiding.hpp"
#include "run/fit.hpp"
#include "select/metrics.hpp"

namespace tenfill {
namespace {

/// Shows each fit's progress as its part of the whole comparison.
class ComparisonMonitor : public Monitor {
 public:
  ComparisonMonitor(Monitor* outer, std::size_t fits) : outer_(outer), fits_(fits) {}

  void begin_fit(std::string name) {
    poll();
    name_ = std::move(name);
    ++begun_;
    progress("", 0);
  }
  [[nodiscard]] bool cancelled() const override { return outer_ != nullptr && outer_->cancelled(); }
  void progress(std::string_view /*stage*/, double done) override {
    if (outer_ == nullptr) return;
    outer_->progress(name_, (static_cast<double>(begun_ - 1) + done) / static_cast<double>(fits_));
  }

 private:
  Monitor* outer_;
  std::size_t fits_;
  std::size_t begun_ = 0;
  std::string name_;
};

bool has_fixed_split(const Problem& problem) {
  return problem.test_cells.size() > 0 || problem.hiding.pattern == Hiding::Pattern::latest;
}

std::size_t repeats_of(const Problem& problem, const CompareOptions& options) {
  return options.repeats.value_or(has_fixed_split(problem) ? 1 : 3);
}

std::string split_name(const Problem& problem) {
  if (problem.test_cells.size() > 0) return "test";
  const Hiding& hiding = problem.hiding;
  return fmt::format("{}:{}{}", hiding_patterns()[static_cast<std::size_t>(hiding.pattern)],
                     hiding.fraction, hiding.axis ? fmt::format(":{}", *hiding.axis) : "");
}

Split split_of(const Problem& problem, std::uint64_t seed) {
  try {
    if (problem.test_cells.size() == 0) return hide_cells(problem.data, problem.hiding, seed);
    if (problem.test_cells.order() != problem.data.order() ||
        problem.test_cells.size() != problem.test_values.size()) {
      throw InputError("each test cell needs an index for each axis, and one value");
    }
    return {problem.data, problem.test_cells, problem.test_values};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", problem.input, error.what()));
  }
}

double percentage_error(std::span<const double> predicted, std::span<const double> truth) {
  double sum = 0;
  double count = 0;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    if (truth[k] == 0) continue;
    sum += std::abs((predicted[k] - truth[k]) / truth[k]);
    count += 1;
  }
  return count > 0 ? 100 * sum / count : kNaN;
}

Scores score_once(const Contender& contender, const Split& split, const FitContext& context) {
  const auto start = std::chrono::steady_clock::now();
  const auto model = fit_model(split.train,
                               {.method = contender.method,
                                .settings = contender.settings,
                                .effort = context.effort,
                                .seed = context.seed,
                                .monitor = &context.monitor},
                               false);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  const auto predicted = model->predict(split.cells);
  if (!std::ranges::all_of(predicted, [](double value) { return std::isfinite(value); })) {
    throw FitError("its predictions are not all finite");
  }
  const Errors errors = errors_of(predicted, split.truth);
  return {errors.rmse, errors.mae, percentage_error(predicted, split.truth), taken.count(),
          static_cast<double>(model->summary.iterations)};
}

void sum_up_runs(Entry& entry) {
  if (!entry.failure.empty()) return entry.runs.clear();
  for (const auto field :
       {&Scores::rmse, &Scores::mae, &Scores::mape, &Scores::seconds, &Scores::iterations}) {
    std::vector<double> values;
    for (const Scores& run : entry.runs) values.push_back(run.*field);
    const Moments spread = moments(std::move(values));
    const auto count = static_cast<double>(spread.count);
    if (count > 0) entry.mean.*field = spread.mean;
    if (count > 1) entry.deviation.*field = spread.deviation * std::sqrt(count / (count - 1));
  }
}

ProblemResult run_problem(const Problem& problem, const std::vector<Contender>& contenders,
                          const CompareOptions& options, ComparisonMonitor& monitor) {
  ProblemResult result{problem.input, split_name(problem), has_fixed_split(problem)};
  result.entries.resize(contenders.size());
  for (std::size_t repeat = 0; repeat < repeats_of(problem, options); ++repeat) {
    const FitContext context{monitor, options.seed + repeat, options.effort};
    const Split split = split_of(problem, context.seed);
    if (repeat == 0) result.train = split.train.count();
    if (repeat == 0) result.test = split.truth.size();
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      monitor.begin_fit(fmt::format("{} on {}", contenders[c].label, problem.input));
      Entry& entry = result.entries[c];
      try {
        if (entry.failure.empty()) entry.runs.push_back(score_once(contenders[c], split, context));
      } catch (const Interrupted&) {
        throw;
      } catch (const std::bad_alloc&) {
        entry.failure = "out of memory";
      } catch (const std::exception& error) {
        entry.failure = error.what();
      }
    }
  }
  std::ranges::for_each(result.entries, sum_up_runs);
  return result;
}

void add_rank_tests(Comparison& comparison) {
  const bool by_repeat = comparison.problems.size() < 3;
  std::vector<std::vector<double>> blocks;
  for (const ProblemResult& problem : comparison.problems) {
    std::size_t repeats = 0;
    for (const Entry& entry : problem.entries) repeats = std::max(repeats, entry.runs.size());
    const bool apart = by_repeat && !problem.fixed;
    for (std::size_t r = 0; r < repeats && (apart || r == 0); ++r) {
      auto& block = blocks.emplace_back();
      for (const Entry& entry : problem.entries) {
        block.push_back(
            (apart && r < entry.runs.size() ? entry.runs[r] : entry.mean).of(comparison.rank_by));
      }
    }
  }
  if (comparison.methods.size() < 2) return;
  if (blocks.size() < 2) {
    comparison.notes.emplace_back("One split allows no statistical test.");
    return;
  }
  comparison.tests = rank_tests(blocks);
  if (blocks.size() > comparison.problems.size()) {
    comparison.notes.emplace_back(
        "The blocks are splits of the same data, so the tests speak of this data only, and "
        "overstate the evidence.");
  }
}

}  // namespace

const std::vector<std::string>& metric_names() {
  static const std::vector<std::string> names{"rmse", "mae", "mape"};
  return names;
}

Comparison compare(const std::vector<Problem>& problems, const std::vector<Contender>& contenders,
                   const CompareOptions& options) {
  if (problems.empty() || contenders.empty() || options.repeats == std::size_t{0}) {
    throw InputError("a comparison needs at least one input, one method and one repeat");
  }
  Comparison comparison{.rank_by = options.rank_by};
  for (const Contender& contender : contenders) {
    const Method& method = find_method(contender.method);
    (void)check_settings(contender.settings, method.settings, method.name);
    comparison.methods.push_back(contender.label);
  }
  std::size_t fits = 0;
  for (const Problem& problem : problems) {
    (void)split_of(problem, options.seed);  // so that a bad one is refused before any fit
    fits += repeats_of(problem, options) * contenders.size();
  }
  const ThreadScope threads(options.threads);
  ComparisonMonitor monitor(options.monitor, fits);
  for (const Problem& problem : problems) {
    const ProblemResult& result =
        comparison.problems.emplace_back(run_problem(problem, contenders, options, monitor));
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      if (result.entries[c].failure.empty()) continue;
      comparison.warnings.push_back(fmt::format("{} failed on {} ({}): {}", contenders[c].label,
                                                result.input, result.split,
                                                result.entries[c].failure));
    }
  }
  if (comparison.warnings.size() == problems.size() * contenders.size()) {
    throw FitError(
        fmt::format("no method gave an answer; {}", fmt::join(comparison.warnings, "; ")));
  }
  add_rank_tests(comparison);
  return comparison;
}

}  // namespace tenfill
