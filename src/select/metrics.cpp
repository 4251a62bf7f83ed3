#include "select/metrics.hpp"

#include <cmath>

#include "core/moments.hpp"

namespace tenfill {

Errors errors_of(std::span<const double> predicted, std::span<const double> truth) {
  std::vector<double> misses(truth.size());
  for (std::size_t k = 0; k < truth.size(); ++k) misses[k] = std::abs(predicted[k] - truth[k]);
  const Moments miss = moments(std::move(misses));
  if (miss.count == 0 || miss.count < truth.size()) return {};
  return {.rmse = miss.rms, .mae = miss.mean};
}

}  // namespace tenfill
