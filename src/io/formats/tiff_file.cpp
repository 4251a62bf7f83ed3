#include "io/formats/tiff_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>

#include "core/memory.hpp"
#include "io/image/palette.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// How a page is cut into strips or tiles, and into planes where each band has its own.
class TiffBlocks {
 public:
  TiffBlocks(const TiffHandle& tiff, const Raster& raster)
      : tiled(TIFFIsTiled(tiff) != 0), raster_(raster) {
    const bool planar = tiff.number<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    cell_ = planar ? raster.type.size : raster.pixel_size();
    width_ = tiled ? tiff.number<std::uint32_t>(TIFFTAG_TILEWIDTH) : raster.columns;
    height_ = tiff.number<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    if (!tiled) height_ = std::min(height_, raster.rows);
    tiff.check(width_ > 0 && height_ > 0);
    require_memory(static_cast<double>(width_ * height_) * static_cast<double>(cell_), "a tile");
    across_ = (raster.columns + width_ - 1) / width_;
    per_plane_ = across_ * ((raster.rows + height_ - 1) / height_);
  }

  [[nodiscard]] std::size_t count() const { return per_plane_ * (raster_.pixel_size() / cell_); }

  /// In bytes. Tiles are whole even at the edge, and the last strip is not.
  [[nodiscard]] std::size_t size(std::size_t block) const {
    return (tiled ? height_ : rows(block)) * width_ * cell_;
  }

  /// Calls `copy(offset in the block, offset in the raster, bytes)` for each run of samples.
  template <class Copy>
  void for_each_run(std::size_t block, Copy&& copy) const {
    const std::size_t left = block % across_ * width_;
    const std::size_t columns = std::min(width_, raster_.columns - left);
    const std::size_t pixel = raster_.pixel_size();
    const std::size_t run = cell_ == pixel ? columns : 1;
    for (std::size_t row = 0; row < rows(block); ++row) {
      const std::size_t start =
          (top(block) + row) * raster_.row_size() + block / per_plane_ * cell_;
      for (std::size_t column = 0; column < columns; column += run) {
        copy((row * width_ + column) * cell_, start + (left + column) * pixel, run * cell_);
      }
    }
  }

  /// How a row of a block is stored, where samples have odd sizes.
  [[nodiscard]] BitRows bit_rows() const {
    return {raster_.bits, raster_.type.size, width_ * cell_ / raster_.type.size};
  }

  bool tiled;

 private:
  [[nodiscard]] std::size_t top(std::size_t block) const {
    return block % per_plane_ / across_ * height_;
  }
  [[nodiscard]] std::size_t rows(std::size_t block) const {
    return std::min(height_, raster_.rows - top(block));
  }

  const Raster& raster_;
  std::size_t cell_, width_, height_, across_, per_plane_;
};

}  // namespace

std::shared_ptr<TIFFOpenOptions> TiffHandle::options() {
  const std::shared_ptr<TIFFOpenOptions> options(TIFFOpenOptionsAlloc(), &TIFFOpenOptionsFree);
  const auto keep_first = [](TIFF*, void* kept, const char*, const char* format, va_list values) {
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, values);
    if (auto& error = *static_cast<std::string*>(kept); error.empty()) error = message.data();
    return 1;
  };
  const auto ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
  return options;
}

// Without "c", libtiff would cut a large strip into some that the file does not have.
TiffHandle::TiffHandle(std::string_view bytes) : bytes_(bytes) { open_bytes("rmc"); }

TiffHandle::TiffHandle(std::string* bytes, const char* mode) : written_(bytes), writing_(true) {
  open_bytes(mode);
}

void TiffHandle::open_bytes(const char* mode) {
  static constexpr auto self = [](thandle_t handle) { return static_cast<TiffHandle*>(handle); };
  const auto read = [](thandle_t handle, void* into, tmsize_t size) -> tmsize_t {
    TiffHandle& file = *self(handle);
    if (file.position_ > file.bytes_.size()) return 0;
    const std::size_t got = file.bytes_.copy(static_cast<char*>(into), size, file.position_);
    file.position_ += got;
    return static_cast<tmsize_t>(got);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    TiffHandle& file = *self(handle);
    if (from != SEEK_CUR) file.position_ = from == SEEK_END ? file.bytes_.size() : 0;
    return file.position_ += offset;
  };
  const auto size = [](thandle_t handle) -> toff_t { return self(handle)->bytes_.size(); };
  const auto write = [](thandle_t handle, void* from, tmsize_t count) -> tmsize_t {
    TiffHandle& file = *self(handle);
    if (file.written_ == nullptr) return -1;
    file.written_->resize(std::max(file.written_->size(), file.position_ + count));
    std::copy_n(static_cast<const char*>(from), count, &(*file.written_)[file.position_]);
    file.bytes_ = *file.written_;
    file.position_ += count;
    return count;
  };
  const auto close = [](thandle_t) { return 0; };
  tiff_ = TIFFClientOpenExt("TIFF", mode, this, read, write, seek, close, size, nullptr, nullptr,
                            options().get());
  check(tiff_ != nullptr);
}

TiffHandle::TiffHandle(const Path& path, const char* mode) : writing_(true) {
  tiff_ = TIFFOpenExt(path.c_str(), mode, options().get());
  check(tiff_ != nullptr);
}

TiffHandle::~TiffHandle() {
  // Bytes are written for their blocks alone, and need no directory.
  written_ = nullptr;
  bytes_ = {};
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

void TiffHandle::check(bool well) const {
  if (well) return;
  const std::string cause = error_.empty() ? "" : ": " + error_;
  if (writing_) throw std::runtime_error("the output could not be written" + cause);
  throw InputError("the TIFF file is truncated or damaged" + cause);
}

std::string TiffHandle::text(std::uint32_t tag) const {
  const TIFFField* field = TIFFFindField(tiff_, tag, TIFF_ANY);
  if (field == nullptr) return "";
  const char* data = nullptr;
  if (TIFFFieldPassCount(field) == 0) return TIFFGetField(tiff_, tag, &data) == 1 ? data : "";
  return this->tag(tag).bytes;
}

TiffTag TiffHandle::tag(std::uint32_t id) const {
  const TIFFField* field = TIFFFindField(tiff_, id, TIFF_ANY);
  std::uint32_t count = 0;
  const char* data = nullptr;
  if (field == nullptr || TIFFFieldSetGetCountSize(field) != sizeof count ||
      TIFFGetField(tiff_, id, &count, &data) != 1) {
    return {};
  }
  return {id, TIFFFieldDataType(field),
          std::string(data, std::size_t{count} * TIFFFieldSetGetSize(field))};
}

void TiffHandle::set_tag(const TiffTag& tag) const {
  static std::string title = "GeoTIFF";
  const auto type = static_cast<TIFFDataType>(tag.type);
  const TIFFFieldInfo field{tag.id, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1,
                            1,      title.data()};
  TIFFMergeFieldInfo(tiff_, &field, 1);
  TIFFSetField(tiff_, tag.id, static_cast<std::uint32_t>(tag.bytes.size() / TIFFDataWidth(type)),
               tag.bytes.data());
}

TiffPage::Extent TiffHandle::extent(std::uint32_t block) const {
  const std::uint64_t offset = TIFFGetStrileOffset(tiff_, block);
  return {offset, offset == 0 ? 0 : TIFFGetStrileByteCount(tiff_, block)};
}

void TiffHandle::read_blocks(Raster& raster, std::string_view absent) const {
  char* samples = raster.allocate();
  const TiffBlocks blocks(*this, raster);
  const BitRows odd = blocks.bit_rows();
  const std::size_t row_size = odd.samples * odd.size;
  Buffer<char> buffer(blocks.size(0));
  Buffer<char> packed(odd.bits > 0 ? buffer.size() : 0);
  const auto read = blocks.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  for (std::size_t block = 0; block < blocks.count(); ++block) {
    const std::size_t rows = blocks.size(block) / row_size;
    const auto size = static_cast<tmsize_t>(rows * (odd.bits > 0 ? odd.packed_size() : row_size));
    if (extent(block).size == 0) {
      for (std::size_t at = 0; at < buffer.size(); ++at) buffer[at] = absent[at % absent.size()];
    } else {
      check(read(tiff_, block, (odd.bits > 0 ? packed : buffer).data(), size) == size);
      for (std::size_t row = 0; row < rows && odd.bits > 0; ++row) {
        odd.unpack(&packed[row * odd.packed_size()], &buffer[row * row_size]);
      }
    }
    blocks.for_each_run(block, [&](std::size_t inner, std::size_t outer, std::size_t run) {
      std::copy_n(&buffer[inner], run, samples + outer);
    });
  }
}

void TiffHandle::write_blocks(const Raster& raster) const {
  const TiffBlocks blocks(*this, raster);
  const BitRows odd = blocks.bit_rows();
  const std::size_t row_size = odd.samples * odd.size;
  const auto write = blocks.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
  for (std::size_t block = 0; block < blocks.count(); ++block) {
    std::string buffer(blocks.size(block), '\0');
    blocks.for_each_run(block, [&](std::size_t inner, std::size_t outer, std::size_t run) {
      raster.samples.view.copy(&buffer[inner], run, outer);
    });
    if (odd.bits > 0) {
      const std::size_t rows = buffer.size() / row_size;
      std::string packed(rows * odd.packed_size(), '\0');
      for (std::size_t row = 0; row < rows; ++row) {
        odd.pack(&buffer[row * row_size], &packed[row * odd.packed_size()]);
      }
      buffer = std::move(packed);
    }
    check(write(tiff_, block, buffer.data(), static_cast<tmsize_t>(buffer.size())) >= 0);
  }
}

}  // namespace tenfill::io
