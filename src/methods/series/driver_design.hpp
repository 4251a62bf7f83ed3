#pragma once

#include "kernels/field/vectors.hpp"
#include "kernels/state_space.hpp"
#include "kernels/trees.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// What a series may be regressed on: the calendar, and the other series of its grid.
class DriverDesign {
 public:
  /// `given` has a standardised row for each series with NaN at its gaps, and `filled` has a fill
  /// there. Both must outlive this.
  DriverDesign(const Axis& time, std::span<const double> cycles, const Field& given,
               const Field& filled);

  [[nodiscard]] const Axis& time() const { return time_; }
  [[nodiscard]] const Spacing& spacing() const { return spacing_; }
  [[nodiscard]] std::span<const float> given(std::size_t series) const;
  [[nodiscard]] std::span<const float> filled(std::size_t series) const;

  /// The series that are most like this one first: other variables of its place, and its variable
  /// at other places.
  [[nodiscard]] std::vector<Index> sources_for(std::size_t target, std::size_t variables) const;

  /// The calendar's harmonics, the sources, and means of the first sources' pasts and futures.
  /// `groups` gets a number for each, which features of a kind share.
  [[nodiscard]] Features linear_features(std::span<const Index> sources,
                                         std::vector<std::size_t>* groups = nullptr) const;
  /// Fewer of those, and the time itself.
  [[nodiscard]] Features tree_features(std::span<const Index> sources) const;

  /// For each step, the share of these series that has a gap, with the first counting most.
  [[nodiscard]] std::vector<float> absence(std::span<const Index> sources) const;

  static constexpr std::size_t kMostSources = 12;

 private:
  /// Exponentially weighted means of a series: of its past for a positive half-life, and otherwise
  /// of its future.
  void add_memories(std::size_t series, std::span<const double> half_lives, Features& out) const;

  Axis time_;
  Spacing spacing_;
  const Field& given_;
  const Field& filled_;
  Features harmonics_;
  Features calendar_;
};

}  // namespace tenfill
