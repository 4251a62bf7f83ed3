#pragma once

#include <filesystem>
#include <string_view>

struct gzFile_s;

namespace tenfill::io {

/// A buffered file that is being written: gzip where its name ends in ".gz", standard output for
/// "-". Failures, a full disk among them, throw std::system_error.
class Sink {
 public:
  explicit Sink(const std::filesystem::path& path);
  ~Sink();
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;

  void write(std::string_view bytes);

  /// Must be called: the last bytes are written, and may fail, only here.
  void close();

 private:
  gzFile_s* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws the std::system_error of errno, for a write that failed.
[[noreturn]] void fail_writing();

}  // namespace tenfill::io
