#include "table/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "table/words.hpp"

namespace tenfill::table {
namespace {

using Marks = std::initializer_list<std::string_view>;

bool take_front(std::string_view& text, Marks marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

bool take_back(std::string_view& text, Marks marks) {
  for (const std::string_view mark : marks) {
    if (!text.ends_with(mark)) continue;
    text.remove_suffix(mark.size());
    return true;
  }
  return false;
}

/// Removes the sign, wherever it stands, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  if (text.starts_with('(') && take_back(text, {")"})) return take_front(text, {"("});
  return !take_front(text, {"+"}) &&
         (take_front(text, {"-", "\u2212", "\u2013"}) || take_back(text, {"-"}));
}

void take_units(std::string_view& text, Numeral& numeral) {
  const std::string_view whole = text;
  if (take_front(text, {"$", "€", "£", "¥"})) {
    text = trimmed(text);
    numeral.prefix = whole.substr(0, text.data() - whole.data());
  } else if (take_back(text, {"%", "$", "€", "£"})) {
    take_back(text, {" ", "\u00A0", "\u202F"});
    numeral.suffix = whole.substr(text.size());
  }
}

/// Moves the digits before the decimal mark to `plain`. Groups must be of three digits; inner
/// ones may be of two, as in India.
bool take_whole_part(std::string_view& text, char mark, std::string& plain) {
  for (bool first = true;; first = false) {
    const std::size_t digits = std::ranges::find_if_not(text, is_digit) - text.begin();
    plain += text.substr(0, digits);
    text.remove_prefix(digits);
    const bool more =
        take_front(text, {mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "\u2019"});
    if (!more) return first || digits == 3;
    if (digits == 0 || digits > 3 || plain[0] == '0') return false;
    if (!first && digits < (mark == '.' ? 2 : 3)) return false;
  }
}

int decimals_of(std::string_view plain, char mark) {
  const std::size_t end = std::min(plain.find_first_of("eE"), plain.size());
  int exponent = 0;
  std::string_view power = plain.substr(end);
  take_front(power, {"e+", "E+", "e", "E"});
  std::from_chars(power.data(), power.data() + power.size(), exponent);
  const std::size_t point = std::min(plain.find(mark), end - 1);
  return static_cast<int>(end - 1 - point) - std::clamp(exponent, -400, 400);
}

/// The decimals that show a digit of this size.
int decimals_for(double size) { return -static_cast<int>(std::floor(std::log10(size))); }

std::string dressed(std::string digits, const NumberStyle& style) {
  std::ranges::replace(digits, '.', style.mark);
  if (digits.starts_with('-') && digits.find_first_of("123456789") == std::string::npos) {
    digits.erase(0, 1);
  }
  return digits.insert(digits.starts_with('-') ? 1 : 0, style.prefix) + style.suffix;
}

}  // namespace

bool parse_plain(std::string_view field, char mark, double& value) {
  const char* const end = field.data() + field.size();
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const auto result = fast_float::from_chars_advanced(field.data(), end, value, options);
  return result.ec == std::errc() && result.ptr == end;
}

std::optional<Numeral> parse_numeral(std::string_view text, char mark) {
  Numeral numeral;
  bool negative = take_sign(text);
  take_units(text, numeral);
  if (!negative && !numeral.prefix.empty()) negative = take_sign(text);
  std::string plain;
  if (!take_whole_part(text, mark, plain)) return std::nullopt;
  if (plain.empty() && text.starts_with('-')) return std::nullopt;
  plain += text;
  if (text.starts_with(mark)) std::ranges::replace(plain, 'D', 'e');
  if (!parse_plain(plain, mark, numeral.value)) return std::nullopt;
  if (negative) numeral.value = -numeral.value;
  numeral.decimals = decimals_of(plain, mark);
  return numeral;
}

MissingCodes::MissingCodes(const std::vector<std::string>& given) {
  for (const std::string& code : given) {
    words_.emplace_back(trimmed(code));
    double value = 0;
    if (parse_plain(code, '.', value) || parse_plain(code, ',', value)) numbers_.push_back(value);
  }
}

bool MissingCodes::has_word(std::string_view text) const {
  if (text.empty() || std::ranges::find(words_, text) != words_.end()) return true;
  return !is_digit(text[0]) &&
         is_among(text,
                  "na|nan|n/a|null|#n/a|-|?|none|nil|missing|n.a.|<na>|#na|#nv|nat|-nan|\\n|.|..|"
                  "--|---|\u2013|\u2014");
}

std::string NumberStyle::fill(double value) const {
  constexpr int kLongestFixed = 12;
  const double size = std::abs(value);
  const double scale = std::isnormal(spread) ? spread : std::isnormal(size) ? size : 1;
  int decimals = std::clamp(most_decimals, decimals_for(scale) + 2,
                            decimals_for(std::clamp(size, scale * 1e-6, scale)) + 7);
  if (size >= 1e15 || (decimals > kLongestFixed && size > 0 && size < 1e-4)) {
    const int digits = std::clamp(decimals - decimals_for(size) + 1, 1, 17);
    return dressed(fmt::format("{:.{}g}", value, digits), *this);
  }
  const int kept = std::clamp(fewest_decimals, 0, kLongestFixed);
  decimals = std::max(decimals, 0);
  std::string digits = fmt::format("{:.{}f}", value, decimals);
  for (; decimals > kept && digits.back() == '0'; --decimals) digits.pop_back();
  if (digits.back() == '.') digits.pop_back();
  return dressed(std::move(digits), *this);
}

std::string NumberStyle::prediction(double value) const {
  return dressed(fmt::format("{:.9g}", value), *this);
}

}  // namespace tenfill::table
