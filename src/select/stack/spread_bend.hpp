#pragma once

#include <span>

#include "tenfill/model.hpp"

namespace tenfill {

/// How much wider an interval must be for the size of its spread, so that sure and unsure cells are
/// covered alike. Spreads tell the mean square error, and its tail differs: a row with a twin is
/// nearly always right, and the rest must not make up for that.
class SpreadBend {
 public:
  SpreadBend() = default;
  /// The `scores` are errors over spreads, from so many `independent` gaps.
  SpreadBend(std::span<const double> scores, std::span<const float> spreads,
             std::span<const Index> quantities, double independent, double level);
  /// A state without one has no bend.
  explicit SpreadBend(const ModelState& state);

  [[nodiscard]] double factor(double spread, std::size_t quantity) const;
  void save(ModelState& state) const;

 private:
  /// All are logarithms: each quantity's usual spread, and a line through spreads over that.
  std::vector<double> usual_;
  std::vector<double> knots_;
  std::vector<double> factors_;
};

}  // namespace tenfill
