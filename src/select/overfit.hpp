#pragma once

#include <optional>

#include "select/trial.hpp"

namespace tenfill {

/// Says in plain words that the given settings overfit, and what to change, if they do. `trial` is
/// their fit. Where it looks suspect, one more is run with the method's defaults, to be sure.
[[nodiscard]] std::optional<std::string> overfit_warning(const Method& method,
                                                         const Settings& given, const Trial& trial,
                                                         const TrialRunner& runner);

}  // namespace tenfill
