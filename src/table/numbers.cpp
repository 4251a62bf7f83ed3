#include "table/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "table/stamp.hpp"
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

/// `decimals`, or more where so few would take a value out of the column's range, make a positive
/// one 0, or round a value that is already round, as one at a bound is.
int faithful_decimals(double value, int decimals, const NumberStyle& style) {
  constexpr int kMostAdded = 12;
  constexpr int kRound = 3;
  const auto rounded = [&](int count) {
    const double scale = std::pow(10.0, count);
    return std::round(value * scale) / scale;
  };
  if (decimals < 6 && rounded(decimals + kRound) == value) return decimals + kRound;
  const auto inside = [&](double number) { return number >= style.least && number <= style.most; };
  for (int more = decimals; more < decimals + kMostAdded; ++more) {
    const double near = rounded(more);
    const bool vanishes = style.least > 0 && value > 0 && near == 0;
    if (!vanishes && (inside(near) || !inside(value))) return more;
  }
  return decimals;
}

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

std::optional<Limit> parse_limit(std::string_view text, char mark) {
  const bool below = take_front(text, {"<=", "<", "\u2264"});
  if (!below && !take_front(text, {">=", ">", "\u2265"})) return std::nullopt;
  const auto numeral = parse_numeral(trimmed(text), mark);
  if (!numeral || !std::isfinite(numeral->value)) return std::nullopt;
  return Limit{*numeral, below};
}

MissingCodes::MissingCodes(const std::vector<std::string>& given) {
  for (const std::string& code : given) {
    words_.emplace_back(trimmed(code));
    double value = 0;
    if (parse_plain(code, '.', value) || parse_plain(code, ',', value)) numbers_.push_back(value);
  }
}

bool MissingCodes::was_given(std::string_view text) const {
  return std::ranges::find(words_, text) != words_.end();
}

bool MissingCodes::has_word(std::string_view text) const {
  if (text.empty() || was_given(text)) return true;
  return !is_digit(text[0]) && text.size() < 8 &&
         is_among(text,
                  "na|nan|n/a|null|#n/a|-|?|none|nil|missing|n.a.|<na>|#na|#nv|nat|-nan|\\n|.|..|"
                  "--|---|\u2013|\u2014");
}

Content content_of(std::string_view text, const MissingCodes& missing) {
  if (missing.has_word(text)) return Content::missing;
  double value = 0;
  if (parse_plain(text, '.', value) || parse_numeral(text, '.') || parse_numeral(text, ',') ||
      parse_limit(text, '.') || parse_limit(text, ',')) {
    return Content::number;
  }
  const auto stamp = Stamp::parse(text);
  return !stamp ? Content::word : stamp->has_date() ? Content::date : Content::clock;
}

bool NumberStyle::has_unit_of(const Numeral& numeral) const {
  if (numeral.prefix.empty() && numeral.suffix.empty()) return !suffix.ends_with('%');
  return trimmed(numeral.prefix) == trimmed(prefix) && trimmed(numeral.suffix) == trimmed(suffix);
}

std::string NumberStyle::fill(double value) const {
  constexpr int kLongestFixed = 12;
  for (const auto& [level, text] : spellings) {
    if (level == value) return text;
  }
  const double size = std::abs(value);
  const double scale = std::isnormal(spread) ? spread : std::isnormal(size) ? size : 1;
  int decimals = std::clamp(most_decimals, decimals_for(scale) + 2,
                            decimals_for(std::clamp(size, scale * 1e-6, scale)) + 7);
  if (size >= 1e15 || (decimals > kLongestFixed && size > 0 && size < 1e-4)) {
    const int significant = std::clamp(decimals - decimals_for(size) + 1, 1, 17);
    return dressed(fmt::format("{:.{}g}", value, significant), *this);
  }
  const int kept = std::clamp(fewest_decimals, 0, kLongestFixed);
  decimals = faithful_decimals(value, std::max(decimals, 0), *this);
  std::string text = fmt::format("{:.{}f}", value, decimals);
  for (; decimals > kept && text.back() == '0'; --decimals) text.pop_back();
  if (text.back() == '.') text.pop_back();
  return dressed(std::move(text), *this);
}

std::string NumberStyle::exact(double value) const {
  const bool whole = value == std::floor(value) && std::abs(value) < 1e19;
  return dressed(whole ? fmt::format("{:0{}.0f}", value, std::max<std::size_t>(digits, 1))
                       : fmt::to_string(value),
                 *this);
}

void StyleTally::add(const Numeral& numeral, std::string_view text) {
  constexpr std::size_t kMostSpellings = 40;
  if (count_++ == 0) {
    first_ = numeral.value;
    style_ = {'.', std::string(numeral.prefix), std::string(numeral.suffix), numeral.decimals,
              numeral.decimals};
    style_.digits = text.size();
  }
  style_.least = std::min(style_.least, numeral.value);
  style_.most = std::max(style_.most, numeral.value);
  style_.fewest_decimals = std::min(style_.fewest_decimals, numeral.decimals);
  style_.most_decimals = std::max(style_.most_decimals, numeral.decimals);
  const long double off = numeral.value - first_;
  sum_ += off;
  squares_ += off * off;
  if (text.size() != style_.digits || !all_digits(text)) style_.digits = 0;
  whole_ = whole_ && numeral.value == std::floor(numeral.value);
  padded_ = padded_ || (text.size() > 1 && text[0] == '0');
  auto& spellings = style_.spellings;
  const auto same = [&](const auto& one) { return one.first == numeral.value; };
  if (!few_ || std::ranges::any_of(spellings, same)) return;
  few_ = !text.empty() && spellings.size() < kMostSpellings;
  if (few_) spellings.emplace_back(numeral.value, text);
}

NumberStyle StyleTally::style(char mark) const {
  NumberStyle style = style_;
  style.mark = mark;
  const long double variance = count_ == 0 ? 0 : squares_ / count_ - sum_ * sum_ / count_ / count_;
  style.spread = variance > 0 ? static_cast<double>(std::sqrt(variance)) : std::abs(first_);
  if (!padded_) style.digits = 0;
  if (!few_) style.spellings.clear();
  return style;
}

std::string NumberStyle::prediction(double value) const {
  return dressed(fmt::format("{:.9g}", value), *this);
}

}  // namespace tenfill::table
