#pragma once

#include <string_view>
#include <vector>

#include "io/image/raster.hpp"

namespace tenfill::io {

/// What a format of images can hold.
struct ImageLimits {
  std::string_view format;
  /// Whether it takes several frames.
  bool stack = false;
  /// 8 or 16 for whole numbers from 0 in 1 or 3 bands; 0 for any numbers in any bands.
  std::size_t bits = 0;
  std::size_t longest_side = INT32_MAX;
  /// Whether it takes indices with their palette.
  bool palette = false;
};

/// The layout of the frames that the data would make. Throws InputError where it does not fit.
[[nodiscard]] Raster check_image(const Export& what, const ImageLimits& limits);

/// The frames of data that has passed check_image. A pixel left missing becomes transparent.
[[nodiscard]] std::vector<Raster> exported_frames(const Export& what, const ImageLimits& limits);

/// Those of the image that the data came from, if it did.
[[nodiscard]] ImageNotes exported_notes(const Export& what);

}  // namespace tenfill::io
