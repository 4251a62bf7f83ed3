#pragma once

#include <cmath>

#include "methods/common/builder.hpp"

namespace tenfill::factor {

/// Past this rank a row's system no longer fits in any cache.
inline constexpr Range kRanks{.least = 1, .most = 1000};
/// Room for a row of that rank and its bias.
inline constexpr std::size_t kMostColumns = 1008;
inline constexpr Range kIterations{.least = 1};

/// When a fit that lowers a cost ends.
struct Stopping {
  int iterations = 200;
  double tolerance = 1e-4;
};

template <class Options>
MethodBuilder<Options>& add_stopping(MethodBuilder<Options>& builder) {
  return builder.setting("iterations", &Stopping::iterations, "the most iterations", kIterations)
      .setting(
          "tolerance", &Stopping::tolerance,
          "stop once the cost changes by less than this share of itself; 0 runs all iterations",
          kNonNegative);
}

/// No tensor needs more columns than it has fibres along its longest axis.
[[nodiscard]] std::size_t useful_rank(const Shape& shape);

/// The ranks worth trying on this data, starting from the one nearest to `first`.
[[nodiscard]] SearchRange rank_range(const Observations& data, int first);

/// Each of `values` times `unit`, for SearchRange::values.
[[nodiscard]] std::vector<SettingValue> multiples(double unit,
                                                  std::initializer_list<double> values);

/// A penalty on the squares of a CP term's entries is in this power of the data's unit.
[[nodiscard]] inline double penalty_unit(double unit, std::size_t order) {
  return std::pow(unit, 2 - 2 / static_cast<double>(order));
}

}  // namespace tenfill::factor
