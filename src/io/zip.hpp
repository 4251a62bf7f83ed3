#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.hpp"

struct zip;

namespace tenfill::io {

struct ZipEntry {
  std::string name;
  std::string_view bytes;
};

/// A zip archive that was read. Damage and entries past the unpacked limit throw InputError.
class ZipArchive {
 public:
  explicit ZipArchive(Bytes file);

  /// In the archive's order.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(std::string_view name) const;

  /// An entry unpacked, or no more than its first `most` bytes.
  [[nodiscard]] Bytes read(const std::string& name,
                           std::size_t most = std::string_view::npos) const;

  /// Writes the archive again, with `changed` entries replaced or added and `dropped` left out.
  void write(const std::filesystem::path& path, const std::vector<ZipEntry>& changed,
             const std::vector<std::string>& dropped = {}) const;

 private:
  Bytes file_;
  std::shared_ptr<::zip> archive_;
  std::vector<std::string> names_;
};

/// Writes a new archive. The same entries give the same bytes.
void write_zip(const std::filesystem::path& path, const std::vector<ZipEntry>& entries,
               bool compress = true);

}  // namespace tenfill::io
