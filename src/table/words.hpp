#pragma once

#include <string>
#include <string_view>

namespace tenfill::table {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
[[nodiscard]] bool all_digits(std::string_view text);

/// Without the blanks, no-break spaces and NULs at its ends.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// A field without its padding and its outer quotes. Doubled quotes stay doubled.
[[nodiscard]] std::string_view bare(std::string_view field);

/// The text that a field stands for.
[[nodiscard]] std::string unquoted(std::string_view field);

/// In quotes, with its own quotes doubled.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// Whether `word` is in a list such as "one|two|three", whatever its ASCII case.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);

/// With accents composed, so that text that looks the same compares equal.
[[nodiscard]] std::string composed(std::string_view text);

/// Composed and without case, for finding a name.
[[nodiscard]] std::string folded(std::string_view text);

/// The offset of the first byte that is not UTF-8, or npos.
[[nodiscard]] std::size_t find_invalid_utf8(std::string_view text);

/// Quoted and cut short, for a message.
[[nodiscard]] std::string shown(std::string_view text);

}  // namespace tenfill::table
