#include "select/auto/story.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"

namespace tenfill {
namespace {

std::string what_was_found(const Observations& data, const Units& units) {
  std::vector<std::string> findings;
  for (std::size_t n = 0; n < data.order(); ++n) {
    const Axis& axis = data.axes()[n];
    const std::string name = axis_name(data.axes(), n);
    if (units.axis() == n) findings.push_back(name + " holds quantities of different scales");
    if (axis.ordered != true) continue;
    findings.push_back(axis.periods.empty()
                           ? name + " is ordered"
                           : fmt::format("{} is ordered and repeats every {} steps", name,
                                         fmt::join(axis.periods, " and ")));
  }
  return findings.empty() ? "" : fmt::format("In this data, {}.", fmt::join(findings, "; "));
}

std::string what_was_tried(const Contest& contest) {
  std::size_t cells = 0;
  for (const Split& split : contest.splits()) cells += split.truth.size();
  std::size_t tried = 0;
  const Contest::Entry* best = nullptr;
  for (const Contest::Entry& entry : contest.entries()) {
    if (!(entry.loss >= 0)) continue;
    ++tried;
    if (best == nullptr || entry.loss < best->loss) best = &entry;
  }
  return fmt::format("Held out {} {} and tried {}; the best alone was {}.", counted(cells, "cell"),
                     contest.shaped() ? "in copies of the real gaps" : "at random",
                     counted(tried, "candidate"), best->recipe.name);
}

std::string what_was_chosen(const Validation& validation, std::vector<Candidate> candidates) {
  if (!validation.finds_structure) {
    return "No structure was found: nothing clearly beat the mean on held-out cells, so the gaps "
           "hold the mean.";
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);
  std::vector<std::string> parts;
  for (const Candidate& candidate : candidates) {
    if (candidate.weight >= 0.005)
      parts.push_back(fmt::format("{} {:.0f} %", candidate.name, 100 * candidate.weight));
  }
  return fmt::format("Chose what had the least error on held-out cells: {}{}.",
                     fmt::join(parts, ", "),
                     validation.stack.corrects() ? ", corrected for what surrounds each gap" : "");
}

}  // namespace

void tell_story(const Observations& data, const Units& units, const Contest& contest,
                const Validation& validation, const std::vector<double>& shares, Summary& summary) {
  auto share = shares.begin();
  double most = -1;
  for (const Contest::Entry& entry : contest.entries()) {
    Candidate candidate{entry.recipe.name, entry.errors, 0, entry.out};
    if (entry.out.empty()) {
      candidate.weight = *share++;
      candidate.outcome = candidate.weight > 0 ? "chosen" : "added too little to the blend";
    }
    if (entry.out.empty() && candidate.weight > most) {
      most = candidate.weight;
      summary.history = entry.history;
      summary.iterations = entry.model->summary.iterations;
    }
    summary.candidates.push_back(std::move(candidate));
  }
  summary.stopped = "the search ended";
  summary.notes = {what_was_found(data, units), what_was_tried(contest),
                   what_was_chosen(validation, summary.candidates)};
  std::erase(summary.notes, "");
}

}  // namespace tenfill
