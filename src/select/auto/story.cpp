#include "select/auto/story.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"

namespace tenfill {

std::vector<Candidate> candidates_of(const Race& race) {
  std::vector<Candidate> candidates;
  for (const Race::Entry& entry : race.entries()) {
    const bool failed = entry.standing == Race::Standing::failed;
    candidates.push_back({entry.entrant.name(), entry.errors, 0,
                          failed ? "dropped out: " + entry.fault
                          : entry.standing == Race::Standing::untried
                              ? "not tried at this effort"
                              : "added too little to the blend"});
  }
  return candidates;
}

std::string what_was_found(const Observations& data) {
  std::vector<std::string> findings;
  for (std::size_t n = 0; n < data.order(); ++n) {
    const Axis& axis = data.axes()[n];
    const std::string name = axis_name(data.axes(), n);
    if (data.schema().axis == n && data.schema().variables[0].name.empty())
      findings.push_back(name + " holds quantities of different scales");
    if (axis.ordered != true) continue;
    findings.push_back(axis.periods.empty()
                           ? name + " is ordered"
                           : fmt::format("{} is ordered and repeats every {} steps", name,
                                         fmt::join(axis.periods, " and ")));
  }
  return findings.empty() ? "" : fmt::format("In this data, {}.", fmt::join(findings, "; "));
}

std::string what_was_tried(const std::vector<Candidate>& candidates, std::size_t held_out,
                           bool shaped) {
  const auto tried = std::ranges::count_if(
      candidates, [](const Candidate& each) { return each.errors.rmse >= 0; });
  return fmt::format("Held out {} {} and tried {}.", counted(held_out, "cell"),
                     shaped ? "in copies of the real gaps" : "at random",
                     counted(tried, "candidate"));
}

std::string what_was_chosen(const Validation& validation, std::vector<Candidate> candidates) {
  if (!validation.finds_structure)
    return "No structure was found: nothing clearly beat the mean on held-out cells.";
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

std::vector<std::string> unvalidated_warnings(const Observations& data, const GapMaker& maker) {
  const auto found = maker.unvalidated();
  if (found.empty()) return {};
  std::vector<std::string> names;
  for (const Unvalidated& each : found) {
    const auto& variables = data.schema().variables;
    if (each.variable < variables.size() && !variables[each.variable].name.empty())
      names.push_back("'" + variables[each.variable].name + "'");
  }
  const Unvalidated& worst = *std::ranges::max_element(found, {}, &Unvalidated::longest_real);
  return {fmt::format(
      "{} gaps of up to {}, and {} could be held out, so the error and the intervals there are "
      "extrapolated",
      names.empty() ? "there are" : first_few(names) + (names.size() == 1 ? " has" : " have"),
      counted(worst.longest_real, "step"),
      worst.longest_held == 0 ? "nothing like them"
                              : "no more than " + with_commas(worst.longest_held))};
}

}  // namespace tenfill
