#include "io/image/image_dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "io/image/palette.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using Frame = ImageDataset::Frame;

bool is_transparent(const char* opacity, Scalar type) {
  return std::all_of(opacity, opacity + type.size, [](char byte) { return byte == 0; });
}

/// Whether palettes stand for the colours of a picture, and their indices for nothing.
bool palettes_are_paint(const std::vector<Frame>& frames, const ImageFile& file) {
  const Palette& first = frames.front().raster.palette;
  if (file.map || file.tinted) return false;
  for (const Frame& frame : frames) {
    if (frame.raster.palette != first) return true;
  }
  if (is_grey_ramp(first)) return false;
  return std::ranges::any_of(frames, [](const Frame& frame) {
    const Bytes& indices = frame.raster.samples;
    return !has_few_values(
        decode({.type = kUint8, .shape = {indices.view.size()}, .bytes = indices}));
  });
}

void add_image_axes(const std::vector<Axis>& stack, const Raster& raster, ArrayContent& content) {
  std::vector<Axis>& axes = content.axes = stack;
  content.picture = {.row_axis = axes.size(), .column_axis = axes.size() + 1};
  axes.push_back({.size = raster.rows, .name = "row", .ordered = true});
  axes.push_back({.size = raster.columns, .name = "column", .ordered = true});
  if (raster.bands == 3) content.picture->channel_axis = axes.size();
  if (raster.bands > 1) axes.push_back({.size = raster.bands, .name = "channel"});
  if (raster.bands > 1 && raster.bands <= 4) axes.back().ordered = false;
  if (raster.type == kUint8 || raster.type == kUint16) {
    content.picture->white = static_cast<double>(raster.highest());
  }
}

/// Joins so many bands of all frames, from the `first`, and marks the pixels that are not shown.
void join_frames(const std::vector<Frame>& frames, std::size_t first, std::size_t bands,
                 Layer& layer) {
  layer.array.require_room();
  Buffer<char> joined(layer.array.size());
  char* end = joined.data();
  for (const Frame& frame : frames) {
    const Raster& raster = frame.raster;
    const std::size_t size = raster.type.size;
    if (bands * size == raster.pixel_size() && raster.shown.view.empty()) {
      end = std::ranges::copy(raster.samples.view, end).out;
      continue;
    }
    for (std::size_t at = 0; at < raster.rows * raster.columns; ++at) {
      const char* pixel = &raster.samples.view[at * raster.pixel_size()];
      if (raster.hides(at) ||
          (raster.alpha && is_transparent(pixel + raster.bands * size, raster.type))) {
        layer.hidden.resize(cell_count(layer.array.shape));
        std::fill_n(&layer.hidden[(end - joined.data()) / size], bands, 1);
      }
      end = std::copy_n(pixel + first * size, bands * size, end);
    }
  }
  layer.array.bytes = Bytes::own(std::move(joined));
}

Coding band_coding(const Raster& raster, const ImageFile& file, std::size_t band) {
  Coding coding = band < file.packings.size() ? file.packings[band] : Coding{};
  if (file.no_data && !std::isnan(*file.no_data)) coding.codes = {*file.no_data};
  if (raster.bits > 0) coding.most = raster.highest();
  for (std::size_t index = 0; index < raster.palette.size(); ++index) {
    if (raster.palette[index][3] == 0) coding.codes.push_back(index);
    coding.most = index;
  }
  return coding;
}

ArrayContent image_content(std::vector<Frame>& frames, const ImageFile& file) {
  const bool paint = palettes_are_paint(frames, file);
  const Raster& first = frames.front().raster;
  for (Frame& frame : frames) {
    if (paint && !frame.raster.palette.empty()) {
      frame.indexed = frame.raster;
      frame.raster = in_colours(*frame.indexed);
    }
    if (frame.raster.layout() == first.layout()) continue;
    throw InputError(fmt::format("the frames differ: {} is {}, and {} is {}", frames.front().name,
                                 first.layout(), frame.name, frame.raster.layout()));
  }
  ArrayContent content{
      .layers = {}, .kind = file.kind, .warnings = file.warnings, .shows_stored = true};
  // Whether frames follow each other in time or space, or are unrelated, only the data can tell.
  std::vector<Axis> stack = file.stack;
  if (stack.empty() && frames.size() > 1) stack = {{.size = frames.size(), .name = "frame"}};
  add_image_axes(stack, first, content);

  // Bands that unpack in different ways are variables of their own.
  bool alike = true;
  for (std::size_t band = 1; band < first.bands; ++band) {
    alike &= band_coding(first, file, band) == band_coding(first, file, 0);
  }
  if (!alike) content.axes.pop_back();
  for (std::size_t band = 0; band < (alike ? 1 : first.bands); ++band) {
    Layer& layer = content.layers.emplace_back(
        Layer{{first.type, shape_of(content.axes)}, band_coding(first, file, band)});
    if (!alike) layer.variable.name = fmt::format("band{}", band + 1);
    if (layer.coding.packed()) content.picture->white.reset();
    join_frames(frames, band, alike ? first.bands : 1, layer);
  }
  Layer& layer = content.layers.front();
  if (first.bands == 1 && (file.classes || (!file.tinted && !is_grey_ramp(first.palette)))) {
    layer.variable.kind = Kind::category;
  }
  if (!layer.hidden.empty()) content.details.emplace_back("transparent and masked pixels are gaps");
  return content;
}

/// The mask of a frame, less the pixels that are filled.
Bytes still_shown(const Raster& raster, const Values& grid, std::size_t first_cell) {
  std::string shown(raster.shown.view);
  for (std::size_t pixel = 0; pixel < shown.size(); ++pixel) {
    if (shown[pixel] == 0 && !std::isnan(grid[first_cell + pixel * raster.bands])) shown[pixel] = 1;
  }
  return Bytes::own(std::move(shown));
}

/// The frame with new colours, opaque where a transparent pixel was filled.
Raster with_opacity(const Raster& before, std::string_view colours, const Values& grid,
                    std::size_t first_cell) {
  const double full = before.type.kind == Scalar::real ? 1 : HUGE_VAL;
  const Bytes opaque = stored_as(before.type, {1}, std::vector{full}).bytes;
  const std::size_t colour = before.bands * before.type.size;
  std::string samples(before.samples.view);
  for (std::size_t pixel = 0; pixel < before.rows * before.columns; ++pixel) {
    char* opacity =
        std::copy_n(&colours[pixel * colour], colour, &samples[pixel * before.pixel_size()]);
    if (is_transparent(opacity, before.type) &&
        !std::isnan(grid[first_cell + pixel * before.bands])) {
      std::ranges::copy(opaque.view, opacity);
    }
  }
  Raster after = before;
  after.samples = Bytes::own(std::move(samples));
  return after;
}

std::vector<Frame> take_pages(ImageFile& file) {
  std::vector<Frame> frames;
  for (Raster& raster : file.frames) {
    frames.push_back({std::move(raster), fmt::format("page {}", frames.size() + 1)});
  }
  return frames;
}

class SingleImageDataset final : public ImageDataset {
 public:
  SingleImageDataset(std::unique_ptr<ImageFile> file, const ReadOptions& options)
      : ImageDataset(take_pages(*file), *file, options), file_(std::move(file)) {}

  void check_write() const override { file_->check_write(lossy); }

  void write(const Values& grid, const Path& path) const override {
    file_->write(filled_frames(grid), path);
  }

 private:
  std::unique_ptr<ImageFile> file_;
};

}  // namespace

ImageDataset::ImageDataset(std::vector<Frame> frames, const ImageFile& first,
                           const ReadOptions& options)
    : ArrayDataset(image_content(frames, first), options),
      frames_(std::move(frames)),
      notes_(first.notes) {
  if (!layers().front().variable.name.empty() && targets().size() != frames_.front().raster.bands) {
    throw InputError("every band of an image is filled, so none can be an id or text");
  }
  for (Frame& frame : frames_) {
    if (!frame.raster.alpha) frame.raster.samples = {};
  }
}

std::vector<Raster> ImageDataset::layouts() const {
  std::vector<Raster> rasters;
  for (const Frame& frame : frames_) rasters.push_back(frame.raster);
  return rasters;
}

Values ImageDataset::brightness() const {
  const Palette& palette = frames_.front().raster.palette;
  if (palette.empty()) return observations().values();
  std::vector<float> levels = observations().values().copy<float>();
  for (float& level : levels) {
    if (std::isnan(level) || level < 0 || level >= static_cast<float>(palette.size())) continue;
    const Colour& colour = palette[static_cast<std::size_t>(level)];
    level = std::max({colour[0], colour[1], colour[2]});
  }
  return levels;
}

Bytes ImageDataset::filled_samples(const Values& grid) const {
  const std::size_t count = layers().size();
  if (count == 1) return filled(grid).bytes;
  const std::size_t size = layers().front().array.type.size;
  std::string samples(count * layers().front().array.size(), '\0');
  for (std::size_t band = 0; band < count; ++band) {
    const Bytes own = filled(grid, band).bytes;
    for (std::size_t from = 0; from < own.view.size(); from += size) {
      own.view.copy(&samples[from * count + band * size], size, from);
    }
  }
  return Bytes::own(std::move(samples));
}

std::vector<Raster> ImageDataset::filled_frames(const Values& grid, bool in_kind) const {
  const Bytes all = filled_samples(grid);
  const std::size_t size = all.view.size() / frames_.size();
  std::vector<Raster> rasters = layouts();
  for (std::size_t at = 0; at < rasters.size(); ++at) {
    Raster& raster = rasters[at];
    const Bytes colours = all.part(at * size, size);
    const std::size_t first_cell = at * size / raster.type.size;
    if (raster.alpha) {
      raster = with_opacity(raster, colours.view, grid, first_cell);
    } else {
      raster.samples = colours;
    }
    raster.shown = still_shown(raster, grid, first_cell);
    if (const auto& indexed = frames_[at].indexed; indexed && in_kind) {
      raster = in_palette(*indexed, raster);
    }
  }
  return rasters;
}

std::unique_ptr<Dataset> image_dataset(std::unique_ptr<ImageFile> file, const Path& path,
                                       const ReadOptions& options) {
  const std::string name = path;
  const std::string stem = Path(path).replace_extension();
  for (const std::string& beside : {name + ".aux.xml", name + ".msk", name + ".ovr", stem + ".tfw",
                                    stem + ".pgw", stem + ".jgw", stem + ".wld"}) {
    if (std::error_code unreadable; !std::filesystem::exists(beside, unreadable)) continue;
    file->warnings.push_back(beside + " belongs to the image, and is not read, copied or updated");
  }
  return std::make_unique<SingleImageDataset>(std::move(file), options);
}

}  // namespace tenfill::io
