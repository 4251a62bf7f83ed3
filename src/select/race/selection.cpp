#include "select/race/selection.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {

std::vector<bool> worth_their_work(std::span<const Applicant> applicants, const SubsetError& error,
                                   const Policy& policy) {
  const auto with_parents = [&](std::vector<bool> in) {
    for (std::size_t m = 0; m < in.size(); ++m) {
      for (auto up = applicants[m].parent; in[m] && up; up = applicants[*up].parent) in[*up] = true;
    }
    return in;
  };
  const auto score = [&](const std::vector<bool>& chosen) {
    const std::vector<bool> in = with_parents(chosen);
    std::vector<std::size_t> members;
    double work = 0;
    for (std::size_t m = 0; m < in.size(); ++m) {
      if (!in[m]) continue;
      members.push_back(m);
      work += applicants[m].work;
    }
    if (members.empty()) return HUGE_VAL;
    return std::log(std::max(error(members), 1e-300)) +
           policy.price * std::log(work + policy.patience) +
           policy.least_gain * static_cast<double>(members.size());
  };
  std::vector<bool> in;
  for (const Applicant& applicant : applicants) in.push_back(applicant.fixed);
  for (double least = score(in);;) {
    std::optional<std::size_t> best;
    for (std::size_t m = 0; m < in.size(); ++m) {
      if (applicants[m].fixed) continue;
      std::vector<bool> trial = in;
      trial[m].flip();
      const double own = score(trial);
      if (own < least) best = m;
      least = std::min(least, own);
    }
    if (!best) return with_parents(in);
    in[*best].flip();
  }
}

std::vector<std::size_t> leading_fits(std::size_t count, const SubsetError& error,
                                      double least_gain) {
  std::vector<std::size_t> leaders;
  for (double bar = HUGE_VAL; leaders.size() < count; bar *= 1 - least_gain) {
    std::optional<std::size_t> best;
    for (std::size_t m = 0; m < count; ++m) {
      if (std::ranges::count(leaders, m) > 0) continue;
      std::vector<std::size_t> trial = leaders;
      trial.push_back(m);
      const double own = error(std::move(trial));
      if (own < bar) best = m;
      bar = std::min(bar, own);
    }
    if (!best) break;
    leaders.push_back(*best);
  }
  return leaders;
}

}  // namespace tenfill
