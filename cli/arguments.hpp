#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/syntax.hpp"

// Reading a flag's value. Each function throws InputError for text that does not fit.
namespace tenfill::cli {

using Take = std::function<void(const std::string&)>;

[[nodiscard]] double number_from(const std::string& text);
/// A number between 0 and 1.
[[nodiscard]] double share_from(const std::string& text);
[[nodiscard]] std::uint64_t count_from(const std::string& text, std::uint64_t least = 0,
                                       std::uint64_t most = UINT64_MAX);
/// The text's place among `choices`.
[[nodiscard]] std::size_t choice_from(const std::string& text,
                                      const std::vector<std::string>& choices);
/// The words between separators, without the spaces around them.
[[nodiscard]] std::vector<std::string> list_from(const std::string& text, char separator = ',');

struct Pair {
  std::string key;
  std::string value;
};
/// Parts "key=value" at its first `=`; `form` is how the message spells it.
[[nodiscard]] Pair pair_from(const std::string& text, std::string_view form);

[[nodiscard]] Take into_list(std::vector<std::string>& list);
[[nodiscard]] Take switch_on(bool& state);

/// For a string or a path.
template <class Text>
[[nodiscard]] Take into(Text& target) {
  return [&target](const std::string& text) { target = text; };
}

}  // namespace tenfill::cli
