#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/array/array_dataset.hpp"

namespace tenfill::io {

/// Red, green, blue and opacity.
using Colour = std::array<std::uint8_t, 4>;
using Palette = std::vector<Colour>;

/// One image: its rows from the top, with the samples of a pixel side by side in native byte order.
struct Raster {
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// 1 for grey and 3 for colour; TIFF allows any number.
  std::size_t bands = 1;
  /// Whether each pixel ends in its opacity.
  bool alpha = false;
  Scalar type = kUint8;
  Bytes samples{};
  /// How many the file has for a sample, where that is fewer than the type's.
  std::size_t bits = 0;
  /// Where each pixel is one byte that indexes colours.
  Palette palette{};
  /// Where the file has a mask, a byte for each pixel: 0 marks a gap.
  Bytes shown{};

  [[nodiscard]] bool hides(std::size_t pixel) const {
    return !shown.view.empty() && shown.view[pixel] == 0;
  }
  /// The largest sample that the file can hold.
  [[nodiscard]] long double highest() const {
    return bits > 0 ? static_cast<long double>((std::uint64_t{1} << bits) - 1) : type.highest();
  }
  [[nodiscard]] std::size_t pixel_size() const { return (bands + (alpha ? 1 : 0)) * type.size; }
  [[nodiscard]] std::size_t row_size() const { return columns * pixel_size(); }
  [[nodiscard]] const char* row(std::size_t at) const { return &samples.view[at * row_size()]; }

  /// Gives it zeroed samples to be set through the result. Throws InputError where they would not
  /// fit in memory.
  [[nodiscard]] char* allocate();

  /// "480 x 640 x 3 of uint8"
  [[nodiscard]] std::string layout() const;
};

/// A TIFF tag that libtiff does not know, in native byte order.
struct TiffTag {
  std::uint32_t id = 0;
  int type = 0;
  std::string bytes{};
};

/// What any image format can keep of how an image is to be shown.
struct ImageNotes {
  std::string colour_profile{};
  /// From its TIFF header on.
  std::string exif{};
  /// GeoTIFF's tags.
  std::vector<TiffTag> place{};
};

/// One image file that was read, with all that it takes to write it again.
class ImageFile {
 public:
  virtual ~ImageFile() = default;

  /// Writes the file again with other samples, which are laid out as `frames` were.
  virtual void write(const std::vector<Raster>& filled, const Path& path) const = 0;

  /// Throws InputError where `write` would change observed pixels, unless that is allowed.
  virtual void check_write(bool /*lossy*/) const {}

  /// "PNG image"
  std::string kind;
  /// ImageDataset takes these over.
  std::vector<Raster> frames;
  ImageNotes notes;
  /// A sample that means missing.
  std::optional<long double> no_data;
  /// How the samples of each band unpack. Empty means that they are the values.
  std::vector<Coding> packings;
  /// The axes that the frames lie on, where there are several.
  std::vector<Axis> stack;
  /// Whether the file says that its samples are classes.
  bool classes = false;
  /// Whether a palette's indices are the data: classes in a map, and levels that it only tints.
  bool map = false;
  bool tinted = false;
  std::vector<std::string> warnings;
};

}  // namespace tenfill::io
