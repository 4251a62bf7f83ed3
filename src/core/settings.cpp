#include "tenfill/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

std::optional<std::vector<double>> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t to = std::min(text.find(',', from), text.size());
    double number = 0;
    const auto [end, fault] = std::from_chars(text.data() + from, text.data() + to, number);
    if (fault != std::errc() || end != text.data() + to || !std::isfinite(number)) return {};
    numbers.push_back(number);
    from = to + 1;
  }
  return numbers;
}

bool within(double number, const Range& range) {
  return (range.least_excluded ? number > range.least : number >= range.least) &&
         number <= range.most;
}

std::optional<SettingValue> read_setting(const std::string& text, const SettingSpec& spec) {
  if (spec.type == SettingType::flag) {
    if (text == "true" || text == "yes" || text == "on" || text == "1") return true;
    if (text == "false" || text == "no" || text == "off" || text == "0") return false;
    return {};
  }
  if (spec.type == SettingType::word) {
    if (spec.choices.empty() || std::ranges::count(spec.choices, text) > 0) return text;
    return {};
  }
  const auto numbers = numbers_in(text);
  if (!numbers || !std::ranges::all_of(*numbers, [&](double x) { return within(x, spec.range); })) {
    return {};
  }
  if (spec.type == SettingType::numbers) return *numbers;
  if (numbers->size() != 1) return {};
  const double number = numbers->front();
  if (spec.type == SettingType::number) return number;
  if (number != std::floor(number) || std::abs(number) > std::numeric_limits<int>::max()) return {};
  return static_cast<std::int64_t>(number);
}

std::string what_it_takes(const SettingSpec& spec) {
  if (spec.type == SettingType::flag) return "true or false";
  if (spec.type == SettingType::word)
    return fmt::format("one of {}", fmt::join(spec.choices, ", "));
  std::string words = spec.type == SettingType::integer  ? "a whole number"
                      : spec.type == SettingType::number ? "a number"
                                                         : "numbers, with commas between,";
  const Range& range = spec.range;
  if (std::isfinite(range.least)) {
    words += fmt::format(" {} {}", range.least_excluded ? "above" : "from", range.least);
  }
  if (std::isfinite(range.most)) words += fmt::format(" up to {}", range.most);
  return words;
}

}  // namespace

std::string to_text(const SettingValue& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::vector<double>>) {
          return fmt::format("{}", fmt::join(held, ","));
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

Settings check_settings(const Settings& given, const std::vector<SettingSpec>& known,
                        const std::string& method) {
  Settings checked;
  for (const auto& [key, value] : given) {
    const auto spec = std::ranges::find(known, key, &SettingSpec::key);
    if (spec == known.end()) {
      std::vector<std::string> keys;
      for (const SettingSpec& each : known) keys.push_back(each.key);
      throw InputError(fmt::format("{} has no setting '{}'; it has {}", method, key,
                                   keys.empty() ? "none" : fmt::to_string(fmt::join(keys, ", "))));
    }
    const std::string text = to_text(value);
    const auto read = read_setting(text, *spec);
    if (!read) {
      throw InputError(fmt::format("setting '{}' of {} must be {}, not '{}'", key, method,
                                   what_it_takes(*spec), text));
    }
    checked[key] = *read;
  }
  return checked;
}

}  // namespace tenfill
