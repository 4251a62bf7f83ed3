#include "run/repeats.hpp"

#include <algorithm>
#include <bit>

namespace tenfill {
namespace {

/// Calls use(k, hash of cell k) for each cell.
template <class Use>
void for_each_cell_hash(const Cells& cells, Use use) {
  constexpr std::size_t kBlock = 1024;
  std::vector<std::uint64_t> hashes;
  for (std::size_t from = 0; from < cells.size(); from += kBlock) {
    hashes.assign(std::min(kBlock, cells.size() - from), 0);
    for (std::size_t n = 0; n < cells.order(); ++n) {
      const Index* column = cells.axis(n).data() + from;
      for (std::size_t k = 0; k < hashes.size(); ++k) {
        hashes[k] = (std::rotl(hashes[k], 29) ^ column[k]) * 0x9E3779B97F4A7C15;
      }
    }
    for (std::size_t k = 0; k < hashes.size(); ++k) use(from + k, hashes[k]);
  }
}

}  // namespace

std::size_t count_repeats(const Observations& data) {
  const Cells& cells = data.cells();
  if (cells.size() < 2) return 0;
  // Sorting every cell would cost as much as a short fit. Two bits a hash value, for "seen" and
  // "seen again", leave only a few to sort.
  const int bits = std::bit_width(cells.size()) + 3;
  std::vector<std::uint8_t> seen(std::size_t{1} << (bits - 2), 0);
  for_each_cell_hash(cells, [&](std::size_t /*k*/, std::uint64_t hash) {
    const std::uint64_t slot = hash >> (64 - bits);
    const unsigned once = 1U << (slot % 4);
    seen[slot / 4] |= once | (seen[slot / 4] & once) << 4;
  });
  std::vector<std::pair<std::uint64_t, std::size_t>> suspects;
  for_each_cell_hash(cells, [&](std::size_t k, std::uint64_t hash) {
    const std::uint64_t slot = hash >> (64 - bits);
    if ((seen[slot / 4] >> (4 + slot % 4) & 1) != 0) suspects.emplace_back(hash, k);
  });
  std::ranges::sort(suspects);
  const auto end = std::unique(suspects.begin(), suspects.end(), [&](const auto& a, const auto& b) {
    bool same = a.first == b.first;
    for (std::size_t n = 0; same && n < cells.order(); ++n) {
      same = cells.axis(n)[a.second] == cells.axis(n)[b.second];
    }
    return same;
  });
  return static_cast<std::size_t>(suspects.end() - end);
}

}  // namespace tenfill
