#pragma once

#include <memory>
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
  };

  /// `first` gives the kind of file and what all frames share.
  ImageDataset(std::vector<Frame> frames, const ImageFile& first, const ReadOptions& options);

  /// The frames, for their layouts; the samples are not kept.
  [[nodiscard]] std::vector<Raster> layouts() const;
  [[nodiscard]] std::vector<Raster> filled_frames(const Values& grid) const;
  [[nodiscard]] const ImageNotes& notes() const { return notes_; }

 private:
  /// Only frames with transparency keep their samples here.
  std::vector<Frame> frames_;
  ImageNotes notes_;
};

/// The dataset of one image file.
[[nodiscard]] std::unique_ptr<Dataset> image_dataset(std::unique_ptr<ImageFile> file,
                                                     const ReadOptions& options);

/// Sets the functions that read a format of images.
template <std::unique_ptr<ImageFile> (*open)(const Bytes&)>
void define_image_reading(Format& format) {
  format.open_image = open;
  format.read = [](const Path& path, const ReadOptions& options) {
    return image_dataset(open(read_file(path)), options);
  };
}

}  // namespace tenfill::io
