#pragma once

#include <vector>

#include "core/random.hpp"

namespace tenfill {

/// A made-up gap, as places in the data's values.
struct MadeGap {
  std::vector<std::size_t> scored{};
  /// Hidden too, so that the gap lies at an end, and judging nothing.
  std::vector<std::size_t> unscored{};
};

/// A variable with gaps that are longer than any that could be held out.
struct Unvalidated {
  std::size_t variable;
  /// In steps.
  std::size_t longest_real;
  std::size_t longest_held;
};

/// Makes up gaps like the real ones.
class GapMaker {
 public:
  virtual ~GapMaker() = default;

  /// The gaps of one fold, with about `count` cells or as many as can be spared. As far as can be,
  /// they are not those of earlier folds.
  [[nodiscard]] virtual std::vector<MadeGap> next_fold(std::size_t count, Random& random) = 0;
  /// Whether the gaps have a shape, or else are scattered.
  [[nodiscard]] virtual bool shaped() const = 0;
  /// How many observations a fold usually takes.
  [[nodiscard]] virtual std::size_t usual_count() const = 0;
  [[nodiscard]] virtual std::vector<Unvalidated> unvalidated() const { return {}; }
};

}  // namespace tenfill
