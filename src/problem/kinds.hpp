#pragma once

#include "problem/tally.hpp"

namespace tenfill {

/// The possible values of a variable.
struct Domain {
  Kind kind = Kind::number;
  /// The levels of an ordinal or a category, rising.
  std::vector<double> codes{};
  /// A bearing's are one turn apart.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  Restart restart{};
  /// Whether a running total has only whole numbers.
  bool whole = false;

  [[nodiscard]] bool rounds() const { return kind == Kind::count || whole; }
  /// The possible value that is nearest.
  [[nodiscard]] double nearest(double value) const;
};

/// The limits of plain numbers: what is never negative stays so, and a scale of few levels, a floor
/// or a ceiling is not left.
[[nodiscard]] Domain number_domain(const Tally& tally);

/// The domain of each variable of a grid, from what its schema states, then from its values, then
/// from its name. Throws InputError where the values contradict a stated kind.
[[nodiscard]] std::vector<Domain> find_domains(const Observations& grid,
                                               const std::vector<Tally>& tallies);

}  // namespace tenfill
