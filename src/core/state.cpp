#include "core/state.hpp"

#include <algorithm>

#include "tenfill/error.hpp"

namespace tenfill {

std::vector<Index> stored_words(const std::vector<std::string>& words) {
  std::vector<Index> stored;
  for (const std::string& word : words) {
    stored.push_back(static_cast<Index>(word.size()));
    for (const char byte : word) stored.push_back(static_cast<unsigned char>(byte));
  }
  return stored;
}

std::vector<std::string> words_in(const ModelState& state, std::string_view name) {
  const std::vector<Index>& stored = state.index(name);
  std::vector<std::string> words;
  for (std::size_t at = 0; at < stored.size(); at += stored[at] + std::size_t{1}) {
    require_whole(stored[at] < stored.size() - at, name);
    words.emplace_back(stored.data() + at + 1, stored.data() + at + 1 + stored[at]);
  }
  return words;
}

std::string word_in(const ModelState& state, std::string_view name) {
  const auto words = words_in(state, name);
  require_whole(words.size() == 1, name);
  return words[0];
}

const ModelState* find_part(const ModelState& state, std::string_view kind) {
  const auto found = std::ranges::find(state.parts, kind, &ModelState::kind);
  return found == state.parts.end() ? nullptr : &*found;
}

void require_whole(bool sound, std::string_view what) {
  if (!sound) throw InputError("the model is damaged: see its " + std::string(what));
}

}  // namespace tenfill
