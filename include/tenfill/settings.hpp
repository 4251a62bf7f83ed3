#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tenfill {

using SettingValue = std::variant<bool, std::int64_t, double, std::string, std::vector<double>>;

/// A method's settings by key. Text is read as the key's type, so "0.1" and 0.1 are the same.
using Settings = std::map<std::string, SettingValue, std::less<>>;

/// In the order of SettingValue's alternatives.
enum class SettingType { flag, integer, number, word, numbers };

/// The numbers that a setting may take.
struct Range {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool least_excluded = false;
};

/// What help texts, keyword arguments and the search know of one setting.
struct SettingSpec {
  std::string key;
  std::string help;
  SettingType type = SettingType::number;
  /// Unset where the default follows the data.
  std::optional<SettingValue> fallback{};
  Range range{};
  /// The words that a `word` setting may take.
  std::vector<std::string> choices{};
  /// Whether it is chosen on held-out cells when it is not given.
  bool searched = false;
};

/// The value as `--set` takes it.
[[nodiscard]] std::string to_text(const SettingValue& value);

/// `given` with each value in its key's type. Throws InputError for a value that does not fit its
/// key, and for an unknown key, listing the known ones.
[[nodiscard]] Settings check_settings(const Settings& given, const std::vector<SettingSpec>& known,
                                      const std::string& method);

}  // namespace tenfill
