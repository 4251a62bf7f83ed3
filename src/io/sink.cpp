#include "io/sink.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "io/format.hpp"

namespace tenfill::io {

Sink::Sink(const std::filesystem::path& path) {
  // zlib's mode "T" writes the bytes as they are.
  file_ = path == "-" ? gzdopen(dup(STDOUT_FILENO), "wbT")
                      : gzopen(path.c_str(), names_gzip(path) ? "wbe4" : "wbeT");
  if (file_ == nullptr) fail_writing();
  gzbuffer(file_, 1 << 17);
}

Sink::~Sink() {
  if (file_ != nullptr) gzclose(file_);
}

void Sink::write(std::string_view bytes) {
  if (!bytes.empty() && gzfwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    fail_writing();
  }
}

void Sink::close() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) fail_writing();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  Sink sink(path);
  sink.write(bytes);
  sink.close();
}

void fail_writing() {
  throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                          "the output could not be written");
}

}  // namespace tenfill::io
