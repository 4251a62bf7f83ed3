#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/wording.hpp"
#include "tenfill/compare.hpp"

namespace tenfill {
namespace {

std::string figure(double number) {
  return std::isnan(number) ? "-" : fmt::format("{:.5g}", number);
}

std::string problem_table(const Comparison& comparison, const ProblemResult& problem) {
  std::vector<std::vector<std::string>> rows{
      {"  method", "RMSE", "+/-", "MAE", "MAPE %", "seconds", "iterations"}};
  std::size_t repeats = 0;
  for (std::size_t c = 0; c < problem.entries.size(); ++c) {
    const Entry& entry = problem.entries[c];
    const Scores& mean = entry.mean;
    repeats = std::max(repeats, entry.runs.size());
    auto& row = rows.emplace_back(1, "  " + comparison.methods[c]);
    if (!entry.failure.empty()) {
      row.emplace_back("failed");
      continue;
    }
    row.insert(row.end(),
               {figure(mean.rmse), repeats > 1 ? fmt::format("{:.2g}", entry.deviation.rmse) : "-",
                figure(mean.mae), figure(mean.mape), fmt::format("{:.2f}", mean.seconds),
                fmt::format("{:.0f}", mean.iterations)});
  }
  return fmt::format("{}, {}: {} fitted, {} scored, {}\n{}", problem.input, problem.split,
                     counted(problem.train, "cell"), with_commas(problem.test),
                     counted(repeats, "repeat"), aligned(rows));
}

std::string tests_text(const Comparison& comparison, const RankTests& tests) {
  std::vector<std::size_t> order(comparison.methods.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t c) { return tests.mean_ranks[c]; });
  std::vector<std::vector<std::string>> ranks;
  for (const std::size_t c : order) {
    ranks.push_back({"  " + comparison.methods[c], fmt::format("{:.2f}", tests.mean_ranks[c])});
  }
  std::vector<std::vector<std::string>> pairs{{"  pair", "wins", "losses", "p", "Holm's p"}};
  for (const PairTest& pair : tests.pairs) {
    pairs.push_back({fmt::format("  {} against {}", comparison.methods[pair.first],
                                 comparison.methods[pair.second]),
                     std::to_string(pair.wins), std::to_string(pair.losses),
                     fmt::format("{:.4g}", pair.p), fmt::format("{:.4g}", pair.p_holm)});
  }
  return fmt::format(
      "Mean rank by {} over {}:\n{}\n"
      "Friedman: chi-squared {:.5g}, p = {:.4g}; Iman-Davenport: F {:.5g}, p = {:.4g}.\n"
      "Nemenyi: mean ranks more than {:.3f} apart differ at the 5 % level.\n\n"
      "Wilcoxon signed-rank tests:\n{}",
      metric_names()[static_cast<std::size_t>(comparison.rank_by)], counted(tests.blocks, "block"),
      aligned(ranks), tests.chi_squared, tests.chi_squared_p, tests.f, tests.f_p,
      tests.critical_difference, aligned(pairs));
}

}  // namespace

std::string to_text(const Comparison& comparison) {
  std::vector<std::string> parts;
  for (const ProblemResult& problem : comparison.problems) {
    parts.push_back(problem_table(comparison, problem));
  }
  if (comparison.tests) parts.push_back(tests_text(comparison, *comparison.tests));
  for (const std::string& note : comparison.notes) parts.push_back(hanging("", note, 0));
  return fmt::to_string(fmt::join(parts, "\n"));
}

std::string to_csv(const Comparison& comparison) {
  std::string text =
      "input,split,method,repeats,rmse,rmse_sd,mae,mae_sd,mape,mape_sd,seconds,iterations,"
      "failure\n";
  for (const ProblemResult& problem : comparison.problems) {
    for (std::size_t c = 0; c < problem.entries.size(); ++c) {
      const auto& [runs, mean, deviation, failure] = problem.entries[c];
      text += fmt::format("{},{},{},{},", csv_text(problem.input), problem.split,
                          csv_text(comparison.methods[c]), runs.size());
      for (const double number : {mean.rmse, deviation.rmse, mean.mae, deviation.mae, mean.mape,
                                  deviation.mape, mean.seconds, mean.iterations}) {
        text += csv_number(number) + ',';
      }
      text += csv_text(failure) + '\n';
    }
  }
  return text;
}

}  // namespace tenfill
