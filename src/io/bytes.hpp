#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace tenfill::io {

/// Read-only bytes and what keeps them alive. Copies share them.
struct Bytes {
  std::string_view view{};
  std::shared_ptr<const void> owner{};
  /// Whether they are a file mapped into memory.
  bool mapped = false;

  /// Takes over a string or a vector.
  template <class Container>
  [[nodiscard]] static Bytes own(Container items) {
    auto kept = std::make_shared<const Container>(std::move(items));
    const std::size_t size = kept->size() * sizeof(typename Container::value_type);
    return {{reinterpret_cast<const char*>(kept->data()), size}, kept};
  }

  [[nodiscard]] Bytes part(std::size_t from, std::size_t size = std::string_view::npos) const {
    return {view.substr(from, size), owner, mapped};
  }

  /// Hands the pages of a mapped file back to the system. They are read again when touched.
  void release() const;
};

/// A file as it is: mapped, or read to the end for a pipe or "-" (standard input).
[[nodiscard]] Bytes read_file(const std::filesystem::path& path);

/// The same, but unpacked where the file is gzip.
[[nodiscard]] Bytes read_unpacked(const std::filesystem::path& path);

/// Unpacks a gzip or zlib stream. Throws InputError where it is damaged or passes the limit.
[[nodiscard]] Bytes inflate_bytes(std::string_view packed);

/// Throws InputError where `bytes` passes the limit on what is unpacked: half the available memory.
void require_unpackable(double bytes);

}  // namespace tenfill::io
