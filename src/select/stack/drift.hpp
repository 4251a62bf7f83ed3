#pragma once

#include <functional>
#include <memory>

#include "problem/units.hpp"

namespace tenfill {

/// A model's posterior for a grid of new data.
using Conditioner = std::function<std::unique_ptr<Posterior>(const Observations& grid)>;

/// Tries a model on known cells of new data's last rows. For each column whose intervals clearly
/// fail there, its RMSE in the data's units, and 0 for the others. Empty where none fails, or the
/// rows are too few to tell. In a cube, a column is one index of all the later axes.
[[nodiscard]] std::vector<double> drifts_in(const Observations& grid, const Units& units,
                                            const Conditioner& condition);

}  // namespace tenfill
