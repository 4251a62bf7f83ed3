#include "run/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/gather.hpp"
#include "core/memory.hpp"

namespace tenfill {
namespace {

/// Calls `use` with each cell's offset in the grid, scrambled one to one. Only past 2^64 cells can
/// two cells share a key, and then hardly ever.
template <class Use>
void for_each_cell_key(const Observations& data, Use use) {
  constexpr std::size_t kBlock = 1024;
  constexpr std::uint64_t kScramble = 0x9E3779B97F4A7C15;
  std::vector<std::uint64_t> offsets;
  for (std::size_t from = 0; from < data.count(); from += kBlock) {
    offsets.assign(std::min(kBlock, data.count() - from), 0);
    for (std::size_t n = 0; n < data.order(); ++n) {
      const Index* column = data.cells().axis(n).data() + from;
      const std::uint64_t length = data.shape()[n] | 1;
      for (std::size_t k = 0; k < offsets.size(); ++k) offsets[k] = offsets[k] * length + column[k];
    }
    for (const std::uint64_t offset : offsets) {
      const std::uint64_t mixed = offset * kScramble;
      use((mixed ^ mixed >> 32) * kScramble);
    }
  }
}

/// `table` is working memory.
std::size_t repeats_among(std::span<const std::uint64_t> keys, std::vector<std::size_t>& table) {
  constexpr std::size_t kFree = SIZE_MAX;
  table.assign(std::bit_ceil(4 * keys.size()), kFree);
  const std::size_t last = table.size() - 1;
  std::size_t repeats = 0;
  for (std::size_t k = 0; k < keys.size(); ++k) {
    std::size_t slot = keys[k] >> 16 & last;
    while (table[slot] != kFree && keys[table[slot]] != keys[k]) slot = (slot + 1) & last;
    repeats += table[slot] != kFree ? 1 : 0;
    table[slot] = k;
  }
  return repeats;
}

/// `for_each_key` calls its argument with each key.
template <class ForEachKey>
std::size_t repeated_keys(ForEachKey for_each_key) {
  // Sorting would cost as much as a short fit. Dealt into buckets, the keys can be looked up in a
  // table that stays in the cache.
  constexpr int kBucketBits = 10;
  std::vector<std::size_t> ends(std::size_t{1} << kBucketBits, 0);
  for_each_key([&](std::uint64_t key) { ++ends[key >> (64 - kBucketBits)]; });
  Buffer<std::uint64_t> keys(std::reduce(ends.begin(), ends.end()));
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  for_each_key([&](std::uint64_t key) { keys[ends[key >> (64 - kBucketBits)]++] = key; });
  std::vector<std::size_t> table;
  std::size_t repeats = 0;
  std::size_t from = 0;
  for (const std::size_t end : ends) {
    repeats += repeats_among({keys.data() + from, end - from}, table);
    from = end;
  }
  return repeats;
}

/// Sends each key to the process that its value names, so that equal keys meet.
std::vector<Cluster::Bytes> keys_dealt(const Observations& data, const Cluster& cluster) {
  const std::size_t processes = cluster.size();
  const auto owner = [&](std::uint64_t key) { return (key & 0xffff) * processes >> 16; };
  std::vector<std::size_t> sizes(processes, 0);
  for_each_cell_key(data, [&](std::uint64_t key) { sizes[owner(key)] += sizeof key; });
  std::vector<Cluster::Bytes> parcels(sizes.begin(), sizes.end());
  for_each_cell_key(data, [&](std::uint64_t key) {
    std::memcpy(&parcels[owner(key)][sizes[owner(key)] -= sizeof key], &key, sizeof key);
  });
  return cluster.exchange(std::move(parcels));
}

}  // namespace

std::size_t count_repeats(const Observations& data, const Cluster& cluster) {
  if (data.storage() == Storage::dense) return 0;
  if (cluster.size() == 1) return repeated_keys([&](auto use) { for_each_cell_key(data, use); });
  const auto parcels = keys_dealt(data, cluster);
  const auto for_each_key = [&](auto use) {
    for (const Cluster::Bytes& parcel : parcels) {
      std::uint64_t key = 0;
      for (std::size_t at = 0; at < parcel.size(); at += sizeof key) {
        std::memcpy(&key, &parcel[at], sizeof key);
        use(key);
      }
    }
  };
  return total(repeated_keys(for_each_key), cluster);
}

}  // namespace tenfill
