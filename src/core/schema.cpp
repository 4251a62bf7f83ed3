#include "tenfill/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::array<std::string_view, 8> kKindWords{
    "number", "count", "ordinal", "category", "circular", "cumulative", "id", "text"};

}  // namespace

std::string_view to_text(Kind kind) { return kKindWords.at(static_cast<std::size_t>(kind)); }

Kind kind_named(std::string_view word) {
  const auto* found = std::ranges::find(kKindWords, word);
  if (found == kKindWords.end()) {
    throw InputError(
        fmt::format("there is no kind '{}'; there are {}", word, fmt::join(kKindWords, ", ")));
  }
  return static_cast<Kind>(found - kKindWords.begin());
}

}  // namespace tenfill
