#pragma once

#include <optional>

#include "select/holdout.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// One candidate of `auto`: a method, its settings and a transform.
struct Recipe {
  std::string name;
  std::string method;
  Settings settings{};
  /// A rough figure for one fit, in seconds of one core. It comes from the shape and never from a
  /// clock, so that the same input always gets the same search.
  double cost = 0;
  /// A recipe of stage 0 starts from nothing, and a later one from the best of the stages before.
  int stage = 0;
  double power = 1;
  /// The axis whose indices are each put in standard form first.
  std::optional<std::size_t> units{};
  /// Whether later stages may start from it. A start of high rank passes its noise on.
  bool good_start = true;
  /// Whether its settings are searched on the first hold-out.
  bool tuned = false;
};

/// Costs are worked out in nanoseconds.
inline constexpr double kNano = 1e-9;

/// Whether the values are counts or other amounts, whose noise grows with their size.
[[nodiscard]] bool suits_a_root(const Observations& data);

/// Fits a recipe to all of `data`. FitContext::start is in the data's units, as the model is.
[[nodiscard]] std::unique_ptr<Model> cook(const Recipe& recipe, const Observations& data,
                                          FitContext context);

/// The same on a split's training cells, with the validation error in the history. The settings
/// that a tuned recipe finds become its own.
[[nodiscard]] std::unique_ptr<Model> cook_watched(Recipe& recipe, const Split& split,
                                                  FitContext context);

}  // namespace tenfill
