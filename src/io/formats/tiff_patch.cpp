#include "io/formats/tiff_patch.hpp"

#include <tiff.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include "io/array/scalar.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using Extent = TiffPage::Extent;

/// A TIFF file in memory, whose directories can change.
class TiffBytes {
 public:
  explicit TiffBytes(std::string_view file)
      : bytes(file),
        swapped_(file.starts_with("MM")),
        word_(get(2, 2) == TIFF_VERSION_BIG ? 8 : 4) {}

  /// Changes a page's directory where it lies, for blocks that now lie at `extents`.
  void update(const TiffPage& page, const std::vector<Extent>& extents) {
    const std::size_t head = word_ == 8 ? 8 : 2;
    const std::size_t size = 4 + 2 * word_;
    std::vector<std::uint64_t> offsets;
    std::vector<std::uint64_t> sizes;
    for (const Extent& extent : extents) {
      offsets.push_back(extent.offset);
      sizes.push_back(extent.size);
    }
    const std::size_t first = page.directory + head;
    const std::size_t end = first + get(page.directory, head) * size;
    std::size_t kept = first;
    for (std::size_t entry = first; entry < end; entry += size) {
      const auto tag = static_cast<std::uint16_t>(get(entry, 2));
      if (std::ranges::count(page.dropped, tag) > 0) continue;
      if (tag == TIFFTAG_STRIPOFFSETS || tag == TIFFTAG_TILEOFFSETS) set(entry, offsets);
      if (tag == TIFFTAG_STRIPBYTECOUNTS || tag == TIFFTAG_TILEBYTECOUNTS) set(entry, sizes);
      if (page.changed.contains(tag)) set(entry, {page.changed.at(tag)});
      bytes.replace(kept, size, bytes.substr(entry, size));
      kept += size;
    }
    put(page.directory, head, (kept - first) / size);
    put(kept, word_, get(end, word_));
    if (word_ == 4 && bytes.size() > UINT32_MAX) {
      throw InputError("the filled file passes the 4 GB of a classic TIFF; save it as BigTIFF");
    }
  }

  std::string bytes;

 private:
  [[nodiscard]] std::uint64_t get(std::size_t at, std::size_t size) const {
    std::string field = bytes.substr(std::min(at, bytes.size()), size);
    if (swapped_) std::ranges::reverse(field);
    field.resize(8);
    return load<std::uint64_t>(field.data());
  }

  void put(std::size_t at, std::size_t size, std::uint64_t number) {
    std::string field(8, '\0');
    store(number, field.data());
    field.resize(size);
    if (swapped_) std::ranges::reverse(field);
    bytes.replace(at, size, field);
  }

  /// Gives an entry new numbers: where the old ones lie, or else in a wider type at the file's end.
  void set(std::size_t entry, const std::vector<std::uint64_t>& numbers) {
    const std::uint64_t type = get(entry + 2, 2);
    std::size_t size = type == TIFF_SHORT ? 2 : type == TIFF_LONG ? 4 : type == TIFF_LONG8 ? 8 : 0;
    const std::size_t field = entry + 4 + word_;
    const bool fits = size > 0 && get(entry + 4, word_) == numbers.size() &&
                      (size == 8 || std::ranges::max(numbers) >> (8 * size) == 0);
    if (!fits) {
      size = word_;
      put(entry + 2, 2, size == 8 ? TIFF_LONG8 : TIFF_LONG);
      put(entry + 4, word_, numbers.size());
      const std::size_t end = bytes.size() + bytes.size() % 2;
      put(field, word_, end);
      if (numbers.size() > 1) bytes.resize(end + numbers.size() * size);
    }
    const std::size_t first = numbers.size() * size <= word_ ? field : get(field, word_);
    for (std::size_t k = 0; k < numbers.size(); ++k) put(first + k * size, size, numbers[k]);
  }

  bool swapped_;
  /// The size of an offset: 8 in BigTIFF.
  std::size_t word_;
};

struct MovingBlock {
  std::size_t page;
  std::size_t index;
  Extent old;
  std::string_view bytes;
};

/// The stretches that the old blocks cover, by their starts, less those with anything else in them.
std::map<std::uint64_t, Extent> free_stretches(const std::vector<MovingBlock>& blocks,
                                               const std::set<std::uint64_t>& fixed,
                                               std::size_t rim, std::size_t file_size) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;
  for (const MovingBlock& block : blocks) {
    const auto [offset, size] = block.old;
    if (size == 0 || offset <= rim || offset >= file_size) continue;
    spans.emplace_back(offset - rim, offset + std::min(size + rim, file_size - offset));
  }
  std::ranges::sort(spans);
  std::map<std::uint64_t, Extent> stretches;
  for (std::size_t at = 0; at < spans.size();) {
    auto [start, end] = spans[at];
    for (; at < spans.size() && spans[at].first <= end; ++at) end = std::max(end, spans[at].second);
    const auto within = fixed.lower_bound(start);
    if (within == fixed.end() || *within >= end) stretches[start] = {start, end - start};
  }
  return stretches;
}

/// GDAL's layout for the cloud has a block's size before it and its last bytes again after it.
std::string with_rims(std::string_view block) {
  std::string rimmed(4, '\0');
  store(static_cast<std::uint32_t>(block.size()), rimmed.data());
  rimmed += block;
  return rimmed + rimmed.substr(rimmed.size() - 4);
}

}  // namespace

std::string patched_tiff(std::string_view file, const std::vector<TiffPage>& pages) {
  constexpr std::string_view kUnedited = "KNOWN_INCOMPATIBLE_EDITION=NO\n ";
  const std::string_view start = file.substr(0, 1024);
  const std::size_t promise = start.find(kUnedited);
  const bool cloud =
      promise != start.npos && start.find("BLOCK_LEADER=SIZE_AS_UINT4") != start.npos;
  std::vector<MovingBlock> blocks;
  std::set<std::uint64_t> fixed;
  std::vector<std::vector<Extent>> placed(pages.size());
  for (std::size_t p = 0; p < pages.size(); ++p) {
    const TiffPage& page = pages[p];
    fixed.insert(page.directory);
    const bool stays = page.blocks.empty();
    if (!stays || cloud) placed[p].resize(page.extents.size());
    for (std::size_t k = 0; k < page.extents.size(); ++k) {
      const Extent old = page.extents[k];
      const std::string_view bytes =
          stays ? file.substr(std::min(old.offset, file.size()), old.size) : page.blocks[k].view;
      if (stays && !cloud) fixed.insert(old.offset);
      if (!placed[p].empty() && !bytes.empty()) blocks.push_back({p, k, old, bytes});
    }
  }
  // For the cloud, the smallest overview comes first, and each tile is followed by its mask.
  std::ranges::stable_sort(blocks, {}, [&](const MovingBlock& block) {
    const TiffPage& page = pages[block.page];
    return cloud ? std::tuple(page.columns, block.index, page.mask)
                 : std::tuple(std::size_t{block.old.offset}, std::size_t{0}, false);
  });

  TiffBytes tiff(file);
  const std::size_t rim = cloud ? 4 : 0;
  auto stretches = free_stretches(blocks, fixed, rim, file.size());
  if (!stretches.empty()) {
    if (const Extent last = stretches.rbegin()->second; last.offset + last.size == file.size()) {
      tiff.bytes.resize(last.offset);
      stretches.rbegin()->second.size = 0;
    }
  }
  if (cloud && (stretches.size() != 1 || tiff.bytes.size() == file.size())) {
    tiff.bytes.replace(promise, kUnedited.size(), "KNOWN_INCOMPATIBLE_EDITION=YES\n");
  }
  for (const MovingBlock& block : blocks) {
    const std::string bytes = cloud ? with_rims(block.bytes) : std::string(block.bytes);
    std::size_t to = tiff.bytes.size();
    if (auto own = stretches.upper_bound(block.old.offset); own != stretches.begin()) {
      if (Extent& room = (--own)->second; room.size >= bytes.size()) {
        to = room.offset;
        room = {room.offset + bytes.size(), room.size - bytes.size()};
      }
    }
    tiff.bytes.replace(to, bytes.size(), bytes);
    placed[block.page][block.index] = {to + rim, block.bytes.size()};
  }
  for (std::size_t p = 0; p < pages.size(); ++p) {
    if (!placed[p].empty()) tiff.update(pages[p], placed[p]);
  }
  return std::move(tiff.bytes);
}

}  // namespace tenfill::io
