#include "io/bytes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "core/memory.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

[[noreturn]] void refuse_unreadable() {
  throw InputError(fmt::format("cannot be read: {}", std::strerror(errno)));
}

[[noreturn]] void refuse_unpacking(double limit) {
  throw InputError(fmt::format(
      "it unpacks to more than {:.3g} GB, which is half of the available memory", limit / 1e9));
}

/// Collects what `more` puts into the room that it is given, until it gives nothing.
Bytes collect_stream(std::size_t expected,
                     const std::function<std::size_t(char*, std::size_t)>& more) {
  constexpr std::size_t kLeastRoom = 1 << 16;
  constexpr std::size_t kMostAtOnce = 1 << 30;
  const double limit = available_memory() / 2;
  if (static_cast<double>(expected) > limit) refuse_unpacking(limit);
  // realloc moves pages instead of copying them, so growing never holds two copies.
  std::unique_ptr<char, decltype(&std::free)> memory(nullptr, &std::free);
  std::size_t size = 0;
  std::size_t room = 0;
  for (std::size_t got = 1; got > 0; size += got) {
    if (size == room) {
      if (static_cast<double>(size) > limit) refuse_unpacking(limit);
      room = std::max(expected, size + size / 4) + kLeastRoom;
      char* grown = static_cast<char*>(std::realloc(memory.get(), room));
      if (grown == nullptr) refuse_unpacking(limit);
      (void)memory.release();
      memory.reset(grown);
    }
    got = more(memory.get() + size, std::min(room - size, kMostAtOnce));
  }
  const std::string_view view(memory.get(), size);
  return {view, std::move(memory)};
}

Bytes read_descriptor(int file) {
  struct stat status {};
  if (fstat(file, &status) != 0) refuse_unreadable();
  const auto size = static_cast<std::size_t>(status.st_size);
  if (S_ISREG(status.st_mode) && size > 0 && lseek(file, 0, SEEK_CUR) == 0) {
    void* pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (pages == MAP_FAILED) {
      require_memory(static_cast<double>(size), "the file");
      refuse_unreadable();
    }
    const std::shared_ptr<void> owner(pages, [size](void* start) { munmap(start, size); });
    return {{static_cast<const char*>(pages), size}, owner, true};
  }
  return collect_stream(0, [file](char* into, std::size_t room) {
    const ssize_t got = read(file, into, room);
    if (got < 0 && errno == EINTR) throw Interrupted();
    if (got < 0) refuse_unreadable();
    return static_cast<std::size_t>(got);
  });
}

/// The size that gzip's trailer states, which is that of the last member modulo 2³².
std::size_t stated_gzip_size(std::string_view packed) {
  constexpr std::size_t kBestRatio = 1032;
  std::uint32_t size = 0;
  if (packed.size() >= sizeof size) std::memcpy(&size, packed.end() - sizeof size, sizeof size);
  // In a truncated file these bytes are noise.
  return size / kBestRatio <= packed.size() ? size : 0;
}

}  // namespace

Bytes inflate_bytes(std::string_view packed) {
  constexpr int kGzipOrZlib = MAX_WBITS + 32;
  const std::size_t expected = packed.starts_with(kGzipMagic) ? stated_gzip_size(packed) : 0;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipOrZlib) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, &inflateEnd);
  bool ended = false;
  return collect_stream(expected, [&](char* into, std::size_t room) {
    stream.next_out = reinterpret_cast<Bytef*>(into);
    stream.avail_out = static_cast<uInt>(room);
    while (!ended && stream.avail_out > 0) {
      const auto offered = static_cast<uInt>(std::min<std::size_t>(packed.size(), 1 << 30));
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
      stream.avail_in = offered;
      const int status = inflate(&stream, Z_NO_FLUSH);
      packed.remove_prefix(offered - stream.avail_in);
      if (status == Z_STREAM_END) {
        ended = !packed.starts_with(kGzipMagic);
        inflateReset(&stream);
      } else if (status != Z_OK) {
        throw InputError(status == Z_BUF_ERROR ? "the compressed data is truncated"
                                               : "the compressed data is damaged");
      }
    }
    return room - stream.avail_out;
  });
}

void Bytes::release() const {
  if (!mapped || view.empty()) return;
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(view.data()) % getpagesize();
  madvise(const_cast<char*>(view.data() - lead), view.size() + lead, MADV_DONTNEED);
}

Bytes read_file(const std::filesystem::path& path) {
  if (path == "-") return read_descriptor(STDIN_FILENO);
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) refuse_unreadable();
  const std::unique_ptr<int, void (*)(int*)> closing(&file, [](int* open) { close(*open); });
  return read_descriptor(file);
}

Bytes read_unpacked(const std::filesystem::path& path) {
  const Bytes file = read_file(path);
  return file.view.starts_with(kGzipMagic) ? inflate_bytes(file.view) : file;
}

void require_unpackable(double bytes) {
  const double limit = available_memory() / 2;
  if (bytes > limit) refuse_unpacking(limit);
}

}  // namespace tenfill::io
