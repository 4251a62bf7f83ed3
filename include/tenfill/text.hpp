#pragma once

#include <string>
#include <vector>

#include "tenfill/method.hpp"

// Results as text for people and as JSON for programs. In JSON a figure that is not finite is null.
namespace tenfill {

/// A few lines: what was filled, the expected error beside the baseline's, notes and warnings.
[[nodiscard]] std::string to_text(const Summary& summary);

/// One object, without the history and the held-out cells.
[[nodiscard]] std::string to_json(const Summary& summary);

/// CSV with a row for each iteration: cost, training error, validation error and change.
[[nodiscard]] std::string history_csv(const Summary& summary);

}  // namespace tenfill
