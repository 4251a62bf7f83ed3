#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

template <class Number>
bool read_whole_text(const std::string& text, Number& number) {
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  return read.ec == std::errc() && read.ptr == end;
}

std::string without_spaces(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

double number_from(const std::string& text) {
  double number = 0;
  if (!read_whole_text(text, number) || std::isnan(number)) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  return number;
}

double share_from(const std::string& text) {
  const double share = number_from(text);
  if (share > 0 && share < 1) return share;
  throw InputError(fmt::format("'{}' is not between 0 and 1, as 0.9 is", text));
}

std::uint64_t count_from(const std::string& text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  if (!read_whole_text(text, count) || count < least || count > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {}{}", text, least,
                                 most == UINT64_MAX ? "" : fmt::format(" to {}", most)));
  }
  return count;
}

std::size_t choice_from(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    throw InputError(fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::string> list_from(const std::string& text, char separator) {
  std::vector<std::string> words;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t to = std::min(text.find(separator, from), text.size());
    words.push_back(without_spaces(text.substr(from, to - from)));
    if (words.back().empty()) throw InputError(fmt::format("'{}' has an empty entry", text));
    from = to + 1;
  }
  return words;
}

Pair pair_from(const std::string& text, std::string_view form) {
  const std::size_t at = text.find('=');
  if (at == 0 || at == std::string::npos) {
    throw InputError(fmt::format("'{}' is not of the form {}", text, form));
  }
  return {without_spaces(text.substr(0, at)), without_spaces(text.substr(at + 1))};
}

Take into_list(std::vector<std::string>& list) {
  return [&list](const std::string& text) {
    for (std::string& word : list_from(text)) list.push_back(std::move(word));
  };
}

Take switch_on(bool& state) {
  return [&state](const std::string& /*text*/) { state = true; };
}

}  // namespace tenfill::cli
