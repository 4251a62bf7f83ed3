#include "io/image/image_dataset.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/memory.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using Frame = ImageDataset::Frame;

bool is_transparent(const char* opacity, Scalar type) {
  return std::all_of(opacity, opacity + type.size, [](char byte) { return byte == 0; });
}

void add_image_axes(std::size_t frames, const Raster& raster, ArrayContent& content) {
  std::vector<Axis>& axes = content.axes;
  // Whether frames follow each other in time or space, or are unrelated, only the data can tell.
  if (frames > 1) axes.push_back({.size = frames, .name = "frame"});
  content.picture = {.row_axis = axes.size(), .column_axis = axes.size() + 1};
  axes.push_back({.size = raster.rows, .name = "row", .ordered = true});
  axes.push_back({.size = raster.columns, .name = "column", .ordered = true});
  if (raster.bands == 3) content.picture->channel_axis = axes.size();
  if (raster.bands > 1) axes.push_back({.size = raster.bands, .name = "channel"});
  if (raster.bands > 1 && raster.bands <= 4) axes.back().ordered = false;
  if (raster.type == kUint8 || raster.type == kUint16) {
    content.picture->white = static_cast<double>(raster.type.highest());
  }
  content.array = {raster.type, shape_of(axes)};
}

/// Joins the frames' samples without their opacity, and marks those of transparent pixels.
void join_frames(const std::vector<Frame>& frames, ArrayContent& content) {
  content.array.require_room();
  Buffer<char> joined(content.array.size());
  char* end = joined.data();
  for (const Frame& frame : frames) {
    const Raster& raster = frame.raster;
    const std::string_view samples = raster.samples.view;
    if (!raster.alpha) {
      end = std::ranges::copy(samples, end).out;
      continue;
    }
    const std::size_t colour = raster.bands * raster.type.size;
    for (std::size_t from = 0; from < samples.size(); from += raster.pixel_size()) {
      if (is_transparent(&samples[from + colour], raster.type)) {
        content.hidden.resize(cell_count(content.array.shape));
        std::fill_n(&content.hidden[(end - joined.data()) / raster.type.size], raster.bands, 1);
      }
      end = std::copy_n(&samples[from], colour, end);
    }
  }
  content.array.bytes = Bytes::own(std::move(joined));
}

ArrayContent image_content(const std::vector<Frame>& frames, const ImageFile& file) {
  const Frame& first = frames.front();
  for (const Frame& frame : frames) {
    if (frame.raster.layout() == first.raster.layout()) continue;
    throw InputError(fmt::format("the frames differ: {} is {}, and {} is {}", first.name,
                                 first.raster.layout(), frame.name, frame.raster.layout()));
  }
  ArrayContent content{.kind = file.kind, .warnings = file.warnings};
  if (file.no_data) content.coding.codes = {*file.no_data};
  add_image_axes(frames.size(), first.raster, content);
  join_frames(frames, content);
  if (!content.hidden.empty()) content.details.emplace_back("transparent pixels are gaps");
  return content;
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
  for (Frame& frame : frames_) {
    if (!frame.raster.alpha) frame.raster.samples = {};
  }
}

std::vector<Raster> ImageDataset::layouts() const {
  std::vector<Raster> rasters;
  for (const Frame& frame : frames_) rasters.push_back(frame.raster);
  return rasters;
}

std::vector<Raster> ImageDataset::filled_frames(const Values& grid) const {
  const Bytes all = filled(grid).bytes;
  const std::size_t size = all.view.size() / frames_.size();
  std::vector<Raster> rasters = layouts();
  for (std::size_t at = 0; at < rasters.size(); ++at) {
    Raster& raster = rasters[at];
    const Bytes colours = all.part(at * size, size);
    if (raster.alpha) {
      raster = with_opacity(raster, colours.view, grid, at * size / raster.type.size);
    } else {
      raster.samples = colours;
    }
  }
  return rasters;
}

std::unique_ptr<Dataset> image_dataset(std::unique_ptr<ImageFile> file,
                                       const ReadOptions& options) {
  return std::make_unique<SingleImageDataset>(std::move(file), options);
}

}  // namespace tenfill::io
