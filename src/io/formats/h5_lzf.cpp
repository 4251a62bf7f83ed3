#include <lzf.h>

#include <utility>

#include "io/formats/h5_id.hpp"

namespace tenfill::io {
namespace {

/// Gives the size of the new chunk, or 0 for failure. HDF5 then stores a chunk that did not shrink
/// as it is. h5py's third parameter is the size of a whole chunk.
std::size_t lzf_chunk(unsigned flags, std::size_t count, const unsigned* parameters,
                      std::size_t size, std::size_t* capacity, void** chunk) {
  const bool unpacking = (flags & H5Z_FLAG_REVERSE) != 0;
  if (unpacking && count < 3) return 0;
  const std::size_t room = unpacking ? parameters[2] : size;
  void* result = H5allocate_memory(room, false);
  if (result == nullptr) return 0;
  const std::size_t made = (unpacking ? lzf_decompress : lzf_compress)(*chunk, size, result, room);
  if (made > 0) {
    std::swap(*chunk, result);
    *capacity = room;
  }
  H5free_memory(result);
  return made;
}

}  // namespace

void register_lzf_filter() {
  constexpr H5Z_filter_t kLzf = 32000;
  static const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kLzf,    1,        1, "lzf",
                                   nullptr,          nullptr, lzf_chunk};
  H5Zregister(&filter);
}

}  // namespace tenfill::io
