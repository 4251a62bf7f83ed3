#pragma once

#include <limits>

#include "tenfill/values.hpp"

namespace tenfill {

/// Of the numbers that are not NaN.
struct Moments {
  std::size_t count = 0;
  double mean = 0;
  /// Root mean square around the mean.
  double deviation = 0;
  /// Root mean square around 0.
  double rms = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
};

/// Only the count, the least and the most.
[[nodiscard]] Moments extent(const Values& values);

/// Does not overflow or underflow, whatever the scale of the numbers.
[[nodiscard]] Moments moments(const Values& values);

/// The moments of all the numbers of these parts.
[[nodiscard]] Moments pooled(std::span<const Moments> parts);

/// The value that this share of them do not exceed. It reorders them.
[[nodiscard]] double quantile_of(std::span<double> values, double share);

/// The moments of each column of a row-major table with this many columns.
[[nodiscard]] std::vector<Moments> column_moments(const Values& table, std::size_t columns);

}  // namespace tenfill
