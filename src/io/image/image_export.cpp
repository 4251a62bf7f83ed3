#include "io/image/image_export.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/image/image_dataset.hpp"
#include "io/image/palette.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

bool holds_type(const ImageLimits& limits, Scalar type) {
  return limits.bits == 0 || type == kUint8 || (type == kUint16 && limits.bits == 16);
}

const ImageDataset* source_image(const Export& what) {
  return dynamic_cast<const ImageDataset*>(what.from);
}

/// Whether the frames of the source serve as they are, with their type and transparency.
bool keeps_frames(const Export& what, const ImageLimits& limits) {
  const ImageDataset* image = source_image(what);
  if (image == nullptr || what.flags) return false;
  const Raster first = image->layouts().front();
  // A new file has no code or mask for a pixel that is left missing.
  const bool whole = what.data.count() == what.data.values().size();
  return holds_type(limits, first.type) && (first.alpha || whole) &&
         !image->layers().front().coding.packed() && image->layers().size() == 1;
}

Raster shaped_raster(const Export& what, const ImageLimits& limits) {
  Shape shape = what.data.shape();
  Raster raster;
  if (const ImageDataset* image = source_image(what)) {
    raster.bands = image->layouts().front().bands;
    if (raster.bands > 1) shape.pop_back();
    if (shape.size() > 3) shape = {image->layouts().size(), shape.end()[-2], shape.back()};
  } else if (shape.size() > 2 && (shape.back() == 1 || shape.back() == 3)) {
    raster.bands = shape.back();
    shape.pop_back();
  }
  if (shape.size() == 3 && (limits.stack || shape.front() == 1)) shape.erase(shape.begin());
  const bool usual_bands = raster.bands == 1 || raster.bands == 3;
  if (shape.size() != 2 || (!usual_bands && limits.bits != 0)) {
    throw InputError(
        fmt::format("the data is {}, and {} holds {}rows x columns, grey or x 3 colours",
                    fmt::join(what.data.shape(), " x "), limits.format,
                    limits.stack ? "frames of " : "one image of "));
  }
  if (std::ranges::max(shape) > limits.longest_side) {
    throw InputError(fmt::format("the image is {}, and {} holds {} pixels a side",
                                 fmt::join(shape, " x "), limits.format, limits.longest_side));
  }
  raster.rows = shape[0];
  raster.columns = shape[1];
  return raster;
}

/// The smallest type that holds the observed values exactly.
Scalar pixel_type(const Export& what, const ImageLimits& limits) {
  const Values& known = what.known.values();
  const double highest = limits.bits == 8 ? UINT8_MAX : UINT16_MAX;
  Scalar whole = kUint8;
  Scalar real = kFloat32;
  std::optional<double> misfit;
  for (std::size_t at = 0; at < known.size(); ++at) {
    const double value = known[at];
    if (std::isnan(value)) continue;
    if (value > UINT8_MAX) whole = kUint16;
    if (static_cast<float>(value) != value) real = kFloat64;
    if (!misfit && (value < 0 || value > highest || value != std::floor(value))) misfit = value;
  }
  if (limits.bits == 0)
    return !misfit && what.from != nullptr && what.from->range().whole ? whole : real;
  if (!misfit) return whole;
  throw InputError(fmt::format(
      "the data has the value {}, and {} holds whole numbers from 0 to {}; .tif and .npy hold any",
      *misfit, limits.format, highest));
}

/// The grid with the opacity of each pixel after its bands.
Values with_alpha_band(const Values& grid, const Raster& raster) {
  std::vector<float> samples;
  for (std::size_t at = 0; at < grid.size(); at += raster.bands) {
    bool whole = true;
    for (std::size_t band = 0; band < raster.bands; ++band) {
      samples.push_back(static_cast<float>(grid[at + band]));
      whole &= !std::isnan(samples.back());
    }
    samples.push_back(whole ? static_cast<float>(raster.type.highest()) : 0);
  }
  return samples;
}

Values as_white_on_black(const Values& flags) {
  std::vector<float> samples = flags.copy<float>();
  for (float& sample : samples) sample *= UINT8_MAX;
  return samples;
}

}  // namespace

Raster check_image(const Export& what, const ImageLimits& limits) {
  Raster raster = shaped_raster(what, limits);
  if (keeps_frames(what, limits)) return source_image(what)->layouts().front();
  if (!what.flags) raster.type = pixel_type(what, limits);
  return raster;
}

std::vector<Raster> exported_frames(const Export& what, const ImageLimits& limits) {
  Values grid = what.data.values();
  if (keeps_frames(what, limits)) {
    std::vector<Raster> frames = source_image(what)->filled_frames(grid, false);
    for (Raster& frame : frames) {
      if (!frame.palette.empty() && !limits.palette) frame = in_colours(frame);
      frame.bits = 0;
    }
    return frames;
  }
  Raster raster = check_image(what, limits);
  raster.alpha = raster.type.kind != Scalar::real && what.data.count() < grid.size();
  if (what.flags) grid = as_white_on_black(grid);
  if (raster.alpha) grid = with_alpha_band(grid, raster);
  const Bytes all = stored_as(raster.type, {grid.size()}, grid).bytes;
  std::vector<Raster> frames;
  const std::size_t size = raster.rows * raster.row_size();
  for (std::size_t from = 0; from < all.view.size(); from += size) {
    frames.emplace_back(raster).samples = all.part(from, size);
  }
  return frames;
}

ImageNotes exported_notes(const Export& what) {
  const ImageDataset* image = source_image(what);
  return image == nullptr ? ImageNotes{} : image->notes();
}

}  // namespace tenfill::io
