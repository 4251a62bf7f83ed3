#pragma once

#include <utility>

// The standard normal distribution.
namespace tenfill {

[[nodiscard]] double normal_density(double x);
[[nodiscard]] double normal_cdf(double x);
[[nodiscard]] double normal_quantile(double share);

/// Cut to [least, most], of which either may be infinite: the mean and the variance, and a
/// quantile.
[[nodiscard]] std::pair<double, double> truncated_moments(double least, double most);
[[nodiscard]] double truncated_quantile(double least, double most, double share);

}  // namespace tenfill
