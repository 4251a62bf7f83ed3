#pragma once

#include <optional>

#include "io/formats/tiff_file.hpp"
#include "io/formats/tiff_patch.hpp"

namespace tenfill::io {

/// The current page without its samples. Its type is not supported where tenfill cannot read them.
[[nodiscard]] Raster tiff_layout(const TiffHandle& tiff);

/// The current page, as stored but for YCbCr, which becomes RGB. A block that the file leaves out
/// holds `no_data`, or else 0.
[[nodiscard]] Raster read_tiff_page(const TiffHandle& tiff, std::optional<long double> no_data);

/// Where the current page and its blocks lie.
[[nodiscard]] TiffPage locate_tiff_page(const TiffHandle& tiff);

/// Gives the current page new samples, stored as its own are, or with deflate where that could
/// change them.
void encode_tiff_page(const TiffHandle& tiff, const Raster& raster, TiffPage& page);

/// Writes a file of these frames.
void write_new_tiff(const std::vector<Raster>& frames, const ImageNotes& notes, const Path& path);

}  // namespace tenfill::io
