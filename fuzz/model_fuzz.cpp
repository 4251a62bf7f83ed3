#include <zlib.h>

#include <cstring>

#include "harness.hpp"
#include "tenfill/model_file.hpp"

/// The length and the checksum are put right first, or no changed input would get past them.
void tenfill::fuzz::test(std::string_view input) {
  constexpr std::size_t kChecksumAt = 12;
  constexpr std::size_t kBodyAt = 24;
  std::string bytes(input);
  if (bytes.size() >= kBodyAt) {
    const std::uint64_t length = bytes.size() - kBodyAt;
    const std::uint32_t checksum =
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data() + kBodyAt), length);
    std::memcpy(&bytes[kChecksumAt], &checksum, sizeof checksum);
    std::memcpy(&bytes[kChecksumAt + sizeof checksum], &length, sizeof length);
  }
  const SavedModel saved = model_from_bytes(file_of(bytes).view);
  const std::string again = model_to_bytes(saved);
  require(model_to_bytes(model_from_bytes(again)) == again);
  (void)saved.restore();
}
