#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/image/raster.hpp"

namespace tenfill::io {

/// The images of a file or folder as one array: [frames,] rows, columns[, bands]. A wholly
/// transparent pixel is a gap, and becomes opaque when it is filled.
class ImageDataset : public ArrayDataset {
 public:
  /// One frame with its name for messages.
  struct Frame {
    Raster raster;
    std::string name;
    /// Where `raster` has the colours of a palette, its indices.
    std::optional<Raster> indexed{};
  };

  /// `first` gives the kind of file and what all frames share.
  ImageDataset(std::vector<Frame> frames, const ImageFile& first, const ReadOptions& options);

  /// The frames, for their layouts; the samples are not kept.
  [[nodiscard]] std::vector<Raster> layouts() const;
  /// Laid out as `layouts`, or else `in_kind`, as the file had them.
  [[nodiscard]] std::vector<Raster> filled_frames(const Values& grid, bool in_kind = true) const;
  /// The grid as it is shown: in place of a palette's index, its colour's brightest channel.
  [[nodiscard]] Values brightness() const;
  [[nodiscard]] const ImageNotes& notes() const { return notes_; }

 private:
  /// Those of all frames, with the bands of a pixel side by side and without its opacity.
  [[nodiscard]] Bytes filled_samples(const Values& grid) const;

  /// Only frames with transparency keep their samples here.
  std::vector<Frame> frames_;
  ImageNotes notes_;
};

/// The dataset of one image file.
[[nodiscard]] std::unique_ptr<Dataset> image_dataset(std::unique_ptr<ImageFile> file,
                                                     const Path& path, const ReadOptions& options);

/// Sets the functions that read a format of images.
template <std::unique_ptr<ImageFile> (*open)(const Bytes&)>
void define_image_reading(Format& format) {
  format.open_image = open;
  format.read = [](const Path& path, const ReadOptions& options) {
    return image_dataset(open(read_file(path)), path, options);
  };
}

}  // namespace tenfill::io
