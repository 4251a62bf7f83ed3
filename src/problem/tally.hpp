#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "core/memory.hpp"
#include "core/moments.hpp"
#include "core/parallel.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// How many variables the data has: 1 where its schema has no axis.
[[nodiscard]] inline std::size_t variable_count(const Observations& data) {
  return data.schema().axis ? data.schema().variables.size() : 1;
}

/// Calls use(state, place in values(), variable, value) for each value, of which a gap is NaN. The
/// values are cut into blocks for all threads. Gives each block's state, which starts as `blank`.
template <class State, class Use>
std::vector<State> scan_values(const Observations& data, const State& blank, Use use) {
  constexpr std::size_t kMostBlocks = 64;
  const std::size_t count = variable_count(data);
  const std::size_t size = data.values().size();
  const bool listed = data.storage() == Storage::list && count > 1;
  const auto indices = listed ? data.cells().axis(*data.schema().axis) : std::span<const Index>();
  const std::size_t rows = std::max({kBlockCells / count, size / count / kMostBlocks, kMostBlocks});
  return data.values().visit([&](auto values) {
    return map_blocks(size, rows * count, [&](std::size_t first, std::size_t end) {
      State state = blank;
      for (std::size_t at = first, next = 0; at < end;
           ++at, next = next + 1 == count ? 0 : next + 1)
        use(state, at, listed ? indices[at] : next, double{values[at]});
      return state;
    });
  });
}

/// map(variable, value) for each value, gaps too.
template <class T, class Map>
[[nodiscard]] Buffer<T> map_values(const Observations& data, Map map) {
  Buffer<T> all(data.values().size());
  scan_values(data, 0, [&](int /*state*/, std::size_t at, std::size_t v, double value) {
    all[at] = static_cast<T>(map(v, value));
  });
  return all;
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
