#pragma once

#include <tiffio.h>

#include <string>
#include <string_view>

#include "io/formats/tiff_patch.hpp"
#include "io/image/raster.hpp"

namespace tenfill::io {

/// An open TIFF file. Failures throw InputError in one opened to read, and runtime_error otherwise.
class TiffHandle {
 public:
  /// To read bytes, which must outlive it.
  explicit TiffHandle(std::string_view bytes);
  /// To write, in one of TIFFOpen's modes: a file, or bytes that must outlive it.
  TiffHandle(std::string* bytes, const char* mode);
  TiffHandle(const Path& path, const char* mode);
  ~TiffHandle();
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;

  operator TIFF*() const { return tiff_; }

  /// Throws, in libtiff's words, unless `well`.
  void check(bool well) const;
  /// libtiff also reports errors that it gets over, which must not be blamed for a later failure.
  void forget_errors() { error_.clear(); }

  /// A tag of the current page that holds one number, or its default.
  template <class T>
  [[nodiscard]] T number(std::uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(tiff_, tag, &value);
    return value;
  }

  /// A tag of text or bytes; empty where it is absent.
  [[nodiscard]] std::string text(std::uint32_t tag) const;

  /// One that libtiff does not know; without bytes where it is absent.
  [[nodiscard]] TiffTag tag(std::uint32_t id) const;
  void set_tag(const TiffTag& tag) const;

  [[nodiscard]] TiffPage::Extent extent(std::uint32_t block) const;

  /// Moves the samples of the current page between its strips or tiles and `raster`. A block that
  /// the file leaves out repeats the sample `absent`.
  void read_blocks(Raster& raster, std::string_view absent) const;
  void write_blocks(const Raster& raster) const;

 private:
  [[nodiscard]] std::shared_ptr<TIFFOpenOptions> options();
  void open_bytes(const char* mode);

  std::string_view bytes_;
  std::string* written_ = nullptr;
  std::size_t position_ = 0;
  bool writing_ = false;
  std::string error_;
  TIFF* tiff_ = nullptr;
};

}  // namespace tenfill::io
