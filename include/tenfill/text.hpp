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

/// What a setting is when it is not given: a value, or in words how it is found.
[[nodiscard]] std::string default_text(const SettingSpec& setting);

/// What a method does, its source, and its settings with their defaults.
[[nodiscard]] std::string to_text(const Method& method);
[[nodiscard]] std::string to_markdown(const Method& method);
[[nodiscard]] std::string to_json(const std::vector<const Method*>& methods);

}  // namespace tenfill
