#pragma once

#include <functional>
#include <memory>

#include "problem/units.hpp"

namespace tenfill {

/// A model's posterior for a grid of new data.
using Conditioner = std::function<std::unique_ptr<Posterior>(const Observations& grid)>;

/// Tries a model on known cells of new data's last rows. For each quantity whose intervals clearly
/// fail there, its RMSE in the data's units, and 0 for the others. Too few rows tell nothing.
[[nodiscard]] std::vector<double> drifts_in(const Observations& grid, const Units& units,
                                            const Conditioner& condition);

/// Names the quantities that have drifted, if any has.
[[nodiscard]] std::optional<std::string> drift_warning(std::span<const double> drifts,
                                                       const Schema& schema);

}  // namespace tenfill
