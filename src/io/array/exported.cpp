#include <algorithm>
#include <cctype>
#include <cmath>

#include "io/array/array_dataset.hpp"

namespace tenfill::io {

std::vector<std::uint8_t> fill_flags(const Values& known, const Values& grid) {
  std::vector<std::uint8_t> flags(known.size());
  for (std::size_t at = 0; at < flags.size(); ++at) {
    flags[at] = std::isnan(known[at]) && !std::isnan(grid[at]) ? 1 : 0;
  }
  return flags;
}

std::string plain_name(std::string_view name) {
  constexpr std::size_t kLongestInMatlab = 63;
  std::string plain = leaf_name(name);
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (plain.empty() || std::isalpha(plain.front()) == 0) plain.insert(0, 1, 'x');
  return plain.substr(0, kLongestInMatlab);
}

StoredArray exported_array(const Export& what, bool column_major) {
  StoredArray floats = stored_grid(what.data.shape(), what.data.values());
  if (!what.flags && !column_major) return floats;
  return stored_as(what.flags ? kUint8 : floats.type, floats.shape, what.data.values(),
                   column_major);
}

}  // namespace tenfill::io
