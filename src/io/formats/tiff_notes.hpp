#pragma once

#include "io/formats/tiff_file.hpp"

namespace tenfill::io {

/// Reads what GDAL's and GeoTIFF's tags on the current page say of all frames.
void read_gdal_notes(const TiffHandle& tiff, ImageFile& image);

/// The axes that the pages lie on, as ImageJ's or OME's description gives them; else none.
[[nodiscard]] std::vector<Axis> stack_axes(const std::string& description, std::size_t pages);

}  // namespace tenfill::io
