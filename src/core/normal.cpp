#include "core/normal.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace tenfill {
namespace {

/// Further out the distribution function underflows.
constexpr double kFarthestTail = 30;

}  // namespace

double normal_density(double x) {
  return std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

double normal_quantile(double share) {
  if (std::isnan(share)) return share;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::clamp(share, 1e-300, 1 - 1e-16));
}

std::pair<double, double> truncated_moments(double least, double most) {
  // Only the lower tail keeps its digits.
  if (least > 0 && most > least) {
    const auto [mean, variance] = truncated_moments(-most, -least);
    return {-mean, variance};
  }
  least = std::max(least, -2 * kFarthestTail);
  most = std::min(most, 2 * kFarthestTail);
  const double mass = normal_cdf(most) - normal_cdf(least);
  if (most < -kFarthestTail || !(mass > 0)) return {most, 0};
  const double mean = (normal_density(least) - normal_density(most)) / mass;
  const double square = 1 + (least * normal_density(least) - most * normal_density(most)) / mass;
  return {mean, std::max(square - mean * mean, 0.0)};
}

double truncated_quantile(double least, double most, double share) {
  if (least > 0 && most > least) return -truncated_quantile(-most, -least, 1 - share);
  if (most < -kFarthestTail) return most;
  return normal_quantile(std::lerp(normal_cdf(least), normal_cdf(most), share));
}

}  // namespace tenfill
