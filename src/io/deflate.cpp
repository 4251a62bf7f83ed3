#include "io/deflate.hpp"

#include <zlib.h>

#include <new>

#include "core/parallel.hpp"

namespace tenfill::io {
namespace {

/// A block that is not the last ends on a whole byte, so that the next can follow it.
Deflated deflate_block(std::string_view bytes, bool last) {
  constexpr int kQuickLevel = 2;
  constexpr int kUsualMemory = 8;
  constexpr std::size_t kRoomToFlush = 16;
  Deflated block{std::string(compressBound(bytes.size()) + kRoomToFlush, '\0')};
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(block.stream.data()),
                  .avail_out = static_cast<uInt>(block.stream.size())};
  block.crc = static_cast<std::uint32_t>(crc32(0, stream.next_in, stream.avail_in));
  if (deflateInit2(&stream, kQuickLevel, Z_DEFLATED, -MAX_WBITS, kUsualMemory,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
  deflateEnd(&stream);
  block.stream.resize(stream.total_out);
  block.stream.shrink_to_fit();
  return block;
}

}  // namespace

Deflated deflate_in_blocks(std::string_view bytes) {
  constexpr std::size_t kBlockBytes = std::size_t{1} << 19;
  const auto block = [&](std::size_t k) { return bytes.substr(k * kBlockBytes, kBlockBytes); };
  std::vector<Deflated> blocks(bytes.size() / kBlockBytes + 1);
  run_tasks(blocks.size(),
            [&](std::size_t k) { blocks[k] = deflate_block(block(k), k + 1 == blocks.size()); });
  Deflated all;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    all.stream += blocks[k].stream;
    all.crc = static_cast<std::uint32_t>(
        crc32_combine(all.crc, blocks[k].crc, static_cast<z_off_t>(block(k).size())));
  }
  return all;
}

std::string deflate_bytes(std::string_view bytes) {
  // RFC 1950: a window of 32 KiB and a fast level, the stream, and the Adler-32 with its high byte
  // first.
  std::string packed = "\x78\x5e" + deflate_in_blocks(bytes).stream;
  const uLong sum = adler32_z(1, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  for (const int shift : {24, 16, 8, 0}) packed += static_cast<char>(sum >> shift);
  return packed;
}

}  // namespace tenfill::io
