#pragma once

#include <cmath>

#include "problem/profile.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// One candidate that a method puts up for the race of `auto`. A method withholds an offer only
/// where it cannot run; whether it suits the data is for held-out cells to say.
struct Offer {
  /// In the order in which they are given the budget.
  enum class Tier {
    /// What a careful person does by hand. It always runs, and the best of them is the baseline.
    plain,
    first,
    second,
    third,
  };

  std::string name;
  Settings settings{};
  /// One whole fit, in nanoseconds of one core. It comes from the profile and never from a clock,
  /// so that the same input always gets the same search.
  double work = 0;
  Tier tier = Tier::second;
  /// Stage 0 starts from nothing, and a later stage from the best fill of the stages before.
  int stage = 0;
  /// Whether it is given skewed amounts by their roots or logarithms.
  bool warped = false;
  /// Whether later stages may start from it. A start of high rank passes its noise on.
  bool good_start = true;
  /// Whether its settings are searched on the first fold.
  bool tuned = false;
  /// Whether it honours FitContext::resume and FitContext::share.
  bool resumes = false;
  /// If so, the share of its work that shows what it is worth.
  double first_look = 0.45;
};

/// A fit's usual number of iterations, at this effort.
[[nodiscard]] inline double at_effort(double iterations, Effort effort) {
  const double length = effort == Effort::quick ? 0.45 : effort == Effort::thorough ? 2 : 1;
  return std::round(iterations * length);
}

[[nodiscard]] inline SettingValue whole(double number) { return static_cast<std::int64_t>(number); }

}  // namespace tenfill
