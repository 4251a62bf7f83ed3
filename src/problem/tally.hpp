#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "core/moments.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// How many variables the data has: 1 where its schema has no axis.
[[nodiscard]] inline std::size_t variable_count(const Observations& data) {
  return data.schema().axis ? data.schema().variables.size() : 1;
}

/// Calls use(place in values(), variable, value) for each observation, in their order.
template <class Use>
void for_each_observed(const Observations& data, Use use) {
  const std::size_t count = variable_count(data);
  const bool listed = data.storage() == Storage::list && count > 1;
  const auto indices = listed ? data.cells().axis(*data.schema().axis) : std::span<const Index>();
  data.values().visit([&](auto values) {
    for (std::size_t at = 0, next = 0; at < values.size(); ++at) {
      if (!std::isnan(values[at])) use(at, listed ? indices[at] : next, double{values[at]});
      if (++next == count) next = 0;
    }
  });
}

/// The moments of the observations of each index of an axis.
[[nodiscard]] std::vector<Moments> moments_along(const Observations& data, std::size_t axis);

/// The data without the observations at these rising places in its values.
[[nodiscard]] Observations without(const Observations& data, std::span<const std::size_t> places);

/// How the observed values of one variable are distributed.
struct Tally {
  std::size_t count = 0;
  bool whole = true;
  /// In rising order: all the values, or a sample of many with those that lie beyond it.
  std::vector<double> sorted{};

  [[nodiscard]] double least() const { return sorted.front(); }
  [[nodiscard]] double most() const { return sorted.back(); }
  [[nodiscard]] double quantile(double share) const;
  /// The share of the values that are equal to this one.
  [[nodiscard]] double share_of(double value) const;
  [[nodiscard]] std::vector<double> distinct() const;
};

/// One for each variable.
[[nodiscard]] std::vector<Tally> tallies_of(const Observations& data);

/// The power that evens out the noise of a variable: 1 unless it is a skewed amount; ½, as for
/// counts; or 0, the logarithm, where it is a table's column and that leaves it less skewed.
[[nodiscard]] double warp_of(const Observations& data, const std::vector<Tally>& tallies,
                             std::size_t variable);

}  // namespace tenfill
