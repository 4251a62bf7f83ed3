#pragma once

#include <string>
#include <string_view>

#include "io/array/stored.hpp"

namespace tenfill::io {

struct NpyHeader {
  /// Without its bytes. For anything but plain numbers, its type is not Scalar::supported.
  StoredArray array;
  /// The type as the header spells it.
  std::string descr;
  /// Where the numbers start.
  std::size_t size = 0;
};

/// Parses the start of a .npy file of version 1, 2 or 3. Throws InputError.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view file);

/// The array of a whole .npy file. Throws InputError.
[[nodiscard]] StoredArray parse_npy(const Bytes& file);

/// All that comes before an array's numbers in a .npy file.
[[nodiscard]] std::string npy_header(const StoredArray& array);

}  // namespace tenfill::io
