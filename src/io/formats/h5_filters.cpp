#include <lzf.h>
#include <zstd.h>

#include <cstdint>
#include <utility>

#include "io/formats/h5_id.hpp"

namespace tenfill::io {
namespace {

/// Replaces a chunk by what `convert` puts into `room` bytes. Gives the size of the new chunk, or 0
/// for failure; HDF5 then stores a chunk that did not shrink as it is.
template <class Convert>
std::size_t replace_chunk(std::size_t room, std::size_t* capacity, void** chunk, Convert convert) {
  void* result = H5allocate_memory(room, false);
  if (result == nullptr) return 0;
  const std::size_t made = convert(result);
  if (made > 0) {
    std::swap(*chunk, result);
    *capacity = room;
  }
  H5free_memory(result);
  return made;
}

/// h5py's third parameter is the size of a whole chunk.
std::size_t lzf_chunk(unsigned flags, std::size_t count, const unsigned* parameters,
                      std::size_t size, std::size_t* capacity, void** chunk) {
  const bool unpacking = (flags & H5Z_FLAG_REVERSE) != 0;
  if (unpacking && count < 3) return 0;
  const std::size_t room = unpacking ? parameters[2] : size;
  return replace_chunk(room, capacity, chunk, [&](void* result) {
    return (unpacking ? lzf_decompress : lzf_compress)(*chunk, size, result, room);
  });
}

/// The one parameter is the level.
std::size_t zstd_chunk(unsigned flags, std::size_t count, const unsigned* parameters,
                       std::size_t size, std::size_t* capacity, void** chunk) {
  const bool unpacking = (flags & H5Z_FLAG_REVERSE) != 0;
  const std::size_t room =
      unpacking ? ZSTD_getFrameContentSize(*chunk, size) : ZSTD_compressBound(size);
  // No chunk has 4 GB, and errors are numbers beyond that.
  if (room > UINT32_MAX) return 0;
  const int level = count > 0 ? static_cast<int>(parameters[0]) : 0;
  return replace_chunk(room, capacity, chunk, [&](void* result) {
    const std::size_t made = unpacking ? ZSTD_decompress(result, room, *chunk, size)
                                       : ZSTD_compress(result, room, *chunk, size, level);
    return ZSTD_isError(made) != 0 ? 0 : made;
  });
}

}  // namespace

void register_h5_filters() {
  constexpr H5Z_filter_t kLzf = 32000;
  constexpr H5Z_filter_t kZstd = 32015;
  const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, kLzf, 1, 1, "lzf", nullptr, nullptr, lzf_chunk};
  const H5Z_class2_t zstd{H5Z_CLASS_T_VERS, kZstd, 1, 1, "zstd", nullptr, nullptr, zstd_chunk};
  H5Zregister(&lzf);
  H5Zregister(&zstd);
}

}  // namespace tenfill::io
