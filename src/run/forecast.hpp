#pragma once

#include "run/encoded_model.hpp"

namespace tenfill {

/// Lets a model of a series keep the last steps of its data, and says so in its summary.
void keep_last_steps(EncodedModel& model, const Observations& grid);

/// The model's posterior for its own cells and for `steps` more along `axis`, which is time. Throws
/// InputError where it cannot forecast.
[[nodiscard]] std::unique_ptr<Posterior> forecast(const Model& model, const std::vector<Axis>& axes,
                                                  std::size_t axis, std::size_t steps);

/// Whether forecast() can go on along this axis.
[[nodiscard]] bool can_forecast(const Model& model, std::size_t axis);

}  // namespace tenfill
