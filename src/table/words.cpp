#include "table/words.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace tenfill::table {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";

bool is_padding(char c) { return c == ' ' || c == '\t' || c == '\0' || c == '\x1A'; }
char ascii_lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

const utf8proc_uint8_t* as_utf8(const char* text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text);
}

std::string normalised(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(as_utf8(text.data()), std::ssize(text), &result,
                                 static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, &std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

}  // namespace

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

std::string_view bare(std::string_view field) {
  field = trimmed(field);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return field;
  return trimmed(field.substr(1, field.size() - 2));
}

std::string unquoted(std::string_view field) {
  const std::string_view inner = bare(field);
  if (inner.size() == trimmed(field).size()) return std::string(inner);
  std::string text;
  for (std::size_t k = 0; k < inner.size(); ++k) {
    text += inner[k];
    if (inner.substr(k, 2) == "\"\"") ++k;
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

bool is_among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find('|'));
    if (std::ranges::equal(word, entry, {}, ascii_lower)) return true;
    list.remove_prefix(std::min(list.size(), entry.size() + 1));
  }
  return false;
}

std::string composed(std::string_view text) {
  const bool ascii = std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; });
  return ascii ? std::string(text) : normalised(text, 0);
}

std::string folded(std::string_view text) {
  return normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

std::size_t find_invalid_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    std::uint64_t eight = ~0ULL;
    if (text.size() - at >= sizeof eight) std::memcpy(&eight, &text[at], sizeof eight);
    utf8proc_int32_t code = 0;
    const auto length = (eight & 0x8080808080808080ULL) == 0
                            ? 8
                            : utf8proc_iterate(as_utf8(&text[at]), text.size() - at, &code);
    if (length <= 0) return at;
    at += length;
  }
  return std::string_view::npos;
}

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string start(
      text.substr(0, std::min(kLongest, find_invalid_utf8(text.substr(0, kLongest)))));
  std::ranges::replace_if(
      start, [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + start + (start.size() < text.size() ? "...\"" : "\"");
}

}  // namespace tenfill::table
