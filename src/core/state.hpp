#pragma once

#include "tenfill/model.hpp"

// Words and settings as entries of a ModelState.
namespace tenfill {

/// Each word's length, and then its bytes.
[[nodiscard]] std::vector<Index> stored_words(const std::vector<std::string>& words);

/// These throw InputError where the entry is absent or damaged.
[[nodiscard]] std::vector<std::string> words_in(const ModelState& state, std::string_view name);
[[nodiscard]] std::string word_in(const ModelState& state, std::string_view name);

/// The first part of this kind, or null.
[[nodiscard]] const ModelState* find_part(const ModelState& state, std::string_view kind);

/// Throws InputError, naming what is damaged, unless `sound`.
void require_whole(bool sound, std::string_view what);

}  // namespace tenfill
