#include <fmt/format.h>
#include <stb_image.h>

#include <cstdlib>

#include "io/formats/formats.hpp"
#include "io/image/image_dataset.hpp"
#include "io/image/image_export.hpp"
#include "io/image/palette.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr ImageLimits kBmpLimits{.format = "BMP", .bits = 8, .longest_side = 32767};

/// Where the header's fields lie.
enum BmpField : std::size_t {
  kBmpFileSize = 2,
  kBmpPixelsAt = 10,
  kBmpInfoSize = 14,
  kBmpWidth = 18,
  kBmpHeight = 22,
  kBmpPlanes = 26,
  kBmpBits = 28,
  kBmpCompression = 30,
  kBmpResolution = 38,
  kBmpMasks = 54,
};
constexpr std::uint32_t kBmpBitFields = 3;
constexpr std::array<std::uint32_t, 4> kBgraMasks{0xff0000, 0xff00, 0xff, 0xff000000};

/// stb decodes the pixels, but neither notices a file that is cut short nor writes grey ones.
struct BmpHeader {
  explicit BmpHeader(std::string_view file) {
    if (!file.starts_with("BM")) throw InputError("it is not a BMP image");
    if (file.size() < kBmpMasks) throw InputError("the file is truncated in its header");
    const auto field = [&](BmpField at) { return load<std::uint32_t>(&file[at]); };
    if (field(kBmpInfoSize) < 40) throw InputError("it is an OS/2 bitmap; save it as Windows BMP");
    const std::int64_t height = load<std::int32_t>(&file[kBmpHeight]);
    rows = std::abs(height);
    top_first = height < 0;
    columns = field(kBmpWidth);
    bits = load<std::uint16_t>(&file[kBmpBits]);
    compression = field(kBmpCompression);
    pixels_at = field(kBmpPixelsAt);
    palette_at = std::size_t{kBmpInfoSize} + field(kBmpInfoSize);
    if (compression != 0 && compression != kBmpBitFields) {
      throw InputError("it is a compressed BMP; save it without compression, or as PNG");
    }
    if (palette_at > pixels_at || pixels_at > file.size() || stride() == 0 ||
        rows > (file.size() - pixels_at) / stride()) {
      throw InputError(fmt::format("the file is truncated: it is too short for its {} x {} pixels",
                                   rows, columns));
    }
    if (bits <= 8) palette = file.substr(palette_at, pixels_at - palette_at).substr(0, 4 << bits);
  }

  [[nodiscard]] std::size_t stride() const { return (columns * bits + 31) / 32 * 4; }

  [[nodiscard]] std::size_t row_at(std::size_t row) const {
    return pixels_at + (top_first ? row : rows - 1 - row) * stride();
  }

  [[nodiscard]] BitRows indices() const { return {bits, 1, columns}; }

  [[nodiscard]] bool grey() const {
    for (std::size_t at = 0; at + 4 <= palette.size(); at += 4) {
      if (palette[at] != palette[at + 1] || palette[at] != palette[at + 2]) return false;
    }
    return !palette.empty();
  }

  std::size_t rows, columns, bits, compression, pixels_at, palette_at;
  bool top_first;
  std::string_view palette;
};

std::string grey_palette() {
  std::string palette;
  for (int level = 0; level < 256; ++level) palette.append(3, static_cast<char>(level)) += '\0';
  return palette;
}

/// Whether any samples can be put into the file as grey, BGR or BGRA bytes.
bool takes_any_pixels(std::string_view file) {
  const BmpHeader header(file);
  if (header.bits == 8) return header.palette == grey_palette();
  const std::string_view masks(reinterpret_cast<const char*>(kBgraMasks.data()), 12);
  return header.bits >= 24 &&
         (header.compression == 0 || file.substr(kBmpMasks).starts_with(masks));
}

/// A file of black pixels.
std::string blank_bmp(const Raster& raster, std::string_view resolution) {
  const std::uint16_t bits = raster.alpha ? 32 : 8 * raster.bands;
  // Only version 4 of the header can say that the fourth byte is opacity.
  const std::uint32_t info = raster.alpha ? 108 : 40;
  std::string file = "BM" + std::string(kBmpInfoSize - 2 + info, '\0');
  if (bits == 8) file += grey_palette();
  store<std::uint32_t>(file.size(), &file[kBmpPixelsAt]);
  file.resize(file.size() + raster.rows * ((raster.columns * bits + 31) / 32 * 4));
  store<std::uint32_t>(file.size(), &file[kBmpFileSize]);
  store(info, &file[kBmpInfoSize]);
  store<std::uint32_t>(raster.columns, &file[kBmpWidth]);
  store<std::uint32_t>(raster.rows, &file[kBmpHeight]);
  store<std::uint16_t>(1, &file[kBmpPlanes]);
  store(bits, &file[kBmpBits]);
  resolution.copy(&file[kBmpResolution], resolution.size());
  if (raster.alpha) {
    store(kBmpBitFields, &file[kBmpCompression]);
    store(kBgraMasks, &file[kBmpMasks]);
  }
  return file;
}

class BmpFile final : public ImageFile {
 public:
  void write(const std::vector<Raster>& filled, const Path& path) const override {
    const Raster& raster = filled.front();
    const std::string_view old = original.view;
    const bool indexed = !raster.palette.empty();
    std::string file = old.empty() ? blank_bmp(raster, "")
                       : indexed || takes_any_pixels(old)
                           ? std::string(old)
                           : blank_bmp(raster, old.substr(kBmpResolution, 8));
    const BmpHeader header(file);
    const std::size_t size = header.bits / 8;
    for (std::size_t row = 0; row < raster.rows; ++row) {
      char* into = &file[header.row_at(row)];
      const char* pixel = raster.row(row);
      if (indexed) header.indices().pack(pixel, into);
      for (std::size_t left = indexed ? 0 : raster.columns; left > 0; --left) {
        if (raster.bands == 3) std::reverse_copy(pixel, pixel + 3, into);
        if (raster.bands == 1) std::fill_n(into, std::min<std::size_t>(size, 3), *pixel);
        if (raster.alpha) into[3] = pixel[raster.bands];
        pixel += raster.pixel_size();
        into += size;
      }
    }
    write_file(path, file);
  }

  Bytes original;
};

Raster bmp_indices(const BmpHeader& header, std::string_view file) {
  Raster raster{.rows = header.rows, .columns = header.columns, .bits = header.bits % 8};
  const auto level = [&](std::size_t at) { return static_cast<std::uint8_t>(header.palette[at]); };
  for (std::size_t at = 0; at + 4 <= header.palette.size(); at += 4) {
    raster.palette.push_back({level(at + 2), level(at + 1), level(at), UINT8_MAX});
  }
  char* samples = raster.allocate();
  for (std::size_t row = 0; row < raster.rows; ++row) {
    header.indices().unpack(&file[header.row_at(row)], samples + row * raster.columns);
  }
  return raster;
}

Raster bmp_pixels(const BmpHeader& header, const Bytes& file) {
  if (file.view.size() > INT32_MAX) throw InputError("a BMP file may have 2 GB at most");
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.view.data());
  const auto size = static_cast<int>(file.view.size());
  StoredArray{kUint8, {header.rows, header.columns, 4}}.require_room();
  int columns = 0;
  int rows = 0;
  int samples = 0;
  const std::shared_ptr<void> pixels(
      stbi_load_from_memory(bytes, size, &columns, &rows, &samples, header.grey() ? 1 : 0),
      &stbi_image_free);
  if (!pixels) throw InputError(fmt::format("the BMP image is damaged: {}", stbi_failure_reason()));
  Raster raster{header.rows, header.columns, header.grey() ? 1U : 3U, samples == 4};
  raster.samples = {{static_cast<const char*>(pixels.get()), raster.rows * raster.row_size()},
                    pixels};
  return raster;
}

std::unique_ptr<ImageFile> open_bmp(const Bytes& file) {
  const BmpHeader header(file.view);
  auto image = std::make_unique<BmpFile>();
  image->kind = "BMP image";
  image->frames = {header.palette.empty() || header.grey() ? bmp_pixels(header, file)
                                                           : bmp_indices(header, file.view)};
  image->original = file;
  return image;
}

}  // namespace

void define_bmp(Format& format) {
  define_image_reading<open_bmp>(format);
  format.check = [](const Export& what) { (void)check_image(what, kBmpLimits); };
  format.write = [](const Export& what, const Path& path) {
    BmpFile().write(exported_frames(what, kBmpLimits), path);
  };
}

}  // namespace tenfill::io
