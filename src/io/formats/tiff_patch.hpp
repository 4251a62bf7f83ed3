#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.hpp"

namespace tenfill::io {

/// The strips or tiles of one page of a TIFF file.
struct TiffPage {
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  /// Where its directory lies.
  std::uint64_t directory = 0;
  std::size_t columns = 0;
  bool mask = false;
  /// Where each block lies. One that a sparse file leaves out has no size.
  std::vector<Extent> extents{};
  /// The new blocks, compressed. None means that the page stays as it is.
  std::vector<Bytes> blocks{};
  /// Tags of one 16-bit number that change with them, and tags that go.
  std::map<std::uint16_t, std::uint16_t> changed{};
  std::vector<std::uint16_t> dropped{};
};

/// The file with these blocks in the place of the old ones, and every other tag and byte where it
/// was. libtiff would drop the tags that it does not know, and move the directories behind the
/// pixels, which a cloud-optimised GeoTIFF must not have.
[[nodiscard]] std::string patched_tiff(std::string_view file, const std::vector<TiffPage>& pages);

}  // namespace tenfill::io
