#pragma once

#include <optional>

#include "select/race/race.hpp"

namespace tenfill {

/// Says in plain words that the settings given to the race's one method overfit, and what to
/// change, if they do. Where its fit looks suspect, a rival with the defaults is run, to be sure.
[[nodiscard]] std::optional<std::string> overfit_warning(Race& race, const Settings& given);

}  // namespace tenfill
