#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tenfill::io {

/// A raw deflate stream, and the CRC-32 of what it holds.
struct Deflated {
  std::string stream;
  std::uint32_t crc = 0;
};

/// Packs blocks of a fixed size on all threads, so their number changes no byte.
[[nodiscard]] Deflated deflate_in_blocks(std::string_view bytes);

/// The same in zlib's wrapping.
[[nodiscard]] std::string deflate_bytes(std::string_view bytes);

}  // namespace tenfill::io
