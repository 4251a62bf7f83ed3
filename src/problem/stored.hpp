#pragma once

#include "tenfill/model.hpp"

namespace tenfill {

/// What new data must share with a problem's: the order and the periods of its axes, the covariates
/// of all but the first, and its variables.
[[nodiscard]] ModelState outline_state(const Observations& data);

/// A list of no cells with those axes and that schema. Throws InputError where the state is
/// damaged.
[[nodiscard]] Observations outline_from(const ModelState& state);

}  // namespace tenfill
