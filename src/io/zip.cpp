#include "io/zip.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "core/memory.hpp"
#include "io/deflate.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// An entry that is packed already, since libzip would pack it on one thread.
struct PackedEntry {
  /// A zip_source_callback.
  static zip_int64_t serve(void* state, void* data, zip_uint64_t room, zip_source_cmd_t command) {
    auto& [size, packed, served] = *static_cast<PackedEntry*>(state);
    if (command == ZIP_SOURCE_OPEN) served = 0;
    if (command == ZIP_SOURCE_READ) {
      const std::size_t count = packed.stream.copy(static_cast<char*>(data), room, served);
      served += count;
      return static_cast<zip_int64_t>(count);
    }
    if (command == ZIP_SOURCE_STAT) {
      *static_cast<zip_stat_t*>(data) = {
          .valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD,
          .size = size,
          .comp_size = packed.stream.size(),
          .crc = packed.crc,
          .comp_method = ZIP_CM_DEFLATE};
      return sizeof(zip_stat_t);
    }
    return command == ZIP_SOURCE_SUPPORTS ? ZIP_SOURCE_SUPPORTS_READABLE : 0;
  }

  std::size_t size;
  Deflated packed;
  std::size_t served = 0;
};

class ZipWriter {
 public:
  explicit ZipWriter(const std::filesystem::path& path)
      : archive_(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), &zip_discard) {
    if (!archive_) throw std::runtime_error("the output could not be opened as a zip archive");
  }

  void add(const ZipEntry& entry, bool compress) {
    constexpr zip_uint16_t kFirstOf1980 = (1 << 5) | 1;
    if (compress) packed_.push_back({entry.bytes.size(), deflate_in_blocks(entry.bytes)});
    const auto at = insert(
        entry.name,
        compress ? zip_source_function(archive_.get(), PackedEntry::serve, &packed_.back())
                 : zip_source_buffer(archive_.get(), entry.bytes.data(), entry.bytes.size(), 0));
    zip_set_file_compression(archive_.get(), at, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0);
    zip_file_set_dostime(archive_.get(), at, 0, kFirstOf1980, 0);
  }

  /// Takes an entry over without unpacking it.
  void copy(const std::string& name, zip_t* from, zip_uint64_t index, bool compressed) {
    const auto at = insert(name, zip_source_zip(archive_.get(), from, index, 0, 0, -1));
    if (!compressed) zip_set_file_compression(archive_.get(), at, ZIP_CM_STORE, 0);
  }

  void close() {
    if (zip_close(archive_.get()) != 0) fail();
    (void)archive_.release();
  }

 private:
  zip_uint64_t insert(const std::string& name, zip_source_t* source) {
    if (source == nullptr) fail();
    const zip_int64_t at = zip_file_add(archive_.get(), name.c_str(), source, ZIP_FL_OVERWRITE);
    if (at < 0) {
      zip_source_free(source);
      fail();
    }
    return static_cast<zip_uint64_t>(at);
  }

  [[noreturn]] void fail() const {
    throw std::runtime_error(
        fmt::format("the output could not be written: {}", zip_strerror(archive_.get())));
  }

  /// They outlive the archive, which reads them when it is closed.
  std::deque<PackedEntry> packed_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_;
};

}  // namespace

ZipArchive::ZipArchive(Bytes file) : file_(std::move(file)) {
  zip_source_t* source = zip_source_buffer_create(file_.view.data(), file_.view.size(), 0, nullptr);
  zip_t* archive = file_.view.empty() ? nullptr : zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    throw InputError(file_.view.starts_with("PK")
                         ? "the zip archive is truncated or damaged"
                         : "it is not a zip archive, as a file with this extension must be");
  }
  archive_.reset(archive, &zip_discard);
  for (zip_int64_t at = 0; at < zip_get_num_entries(archive, 0); ++at) {
    const char* name = zip_get_name(archive, at, 0);
    names_.emplace_back(name == nullptr ? "" : name);
  }
}

bool ZipArchive::has(std::string_view name) const {
  return zip_name_locate(archive_.get(), std::string(name).c_str(), 0) >= 0;
}

Bytes ZipArchive::read(const std::string& name, std::size_t most) const {
  zip_stat_t entry;
  if (zip_stat(archive_.get(), name.c_str(), 0, &entry) != 0) {
    throw InputError(fmt::format("the archive has no entry {}", name));
  }
  const std::size_t size = std::min<std::size_t>(entry.size, most);
  require_unpackable(static_cast<double>(size));
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), entry.index, 0), &zip_fclose);
  if (!file) throw InputError(fmt::format("entry {}: {}", name, zip_strerror(archive_.get())));
  Buffer<char> bytes(size);
  std::size_t got = 0;
  for (zip_int64_t more = 1; more > 0 && got < size; got += std::max<zip_int64_t>(more, 0)) {
    more = zip_fread(file.get(), bytes.data() + got, std::min<std::size_t>(size - got, 1 << 30));
  }
  // libzip compares the checksum only when a read meets the end.
  char past = 0;
  if (got != size || (size == entry.size && zip_fread(file.get(), &past, 1) != 0)) {
    throw InputError(fmt::format("entry {} is damaged", name));
  }
  return Bytes::own(std::move(bytes));
}

void ZipArchive::write(const std::filesystem::path& path, const std::vector<ZipEntry>& changed,
                       const std::vector<std::string>& dropped) const {
  ZipWriter writer(path);
  for (std::size_t at = 0; at < names_.size(); ++at) {
    if (std::ranges::find(dropped, names_[at]) != dropped.end()) continue;
    zip_stat_t entry;
    const bool compressed =
        zip_stat_index(archive_.get(), at, 0, &entry) != 0 || entry.comp_method != ZIP_CM_STORE;
    const auto replacement = std::ranges::find(changed, names_[at], &ZipEntry::name);
    if (replacement == changed.end()) {
      writer.copy(names_[at], archive_.get(), at, compressed);
    } else {
      writer.add(*replacement, compressed);
    }
  }
  for (const ZipEntry& entry : changed) {
    if (!has(entry.name)) writer.add(entry, true);
  }
  writer.close();
}

void write_zip(const std::filesystem::path& path, const std::vector<ZipEntry>& entries,
               bool compress) {
  ZipWriter writer(path);
  for (const ZipEntry& entry : entries) writer.add(entry, compress);
  writer.close();
}

}  // namespace tenfill::io
