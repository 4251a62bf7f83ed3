#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <set>

#include "io/formats/formats.hpp"
#include "io/image/image_dataset.hpp"
#include "io/image/image_export.hpp"
#include "io/naming.hpp"

namespace tenfill::io {
namespace {

constexpr ImageLimits kFolderLimits{.format = "a folder", .stack = true, .palette = true};

/// A name whose runs of digits sort as numbers, so that frame9 comes before frame10.
std::string natural_key(const Path& path) {
  constexpr std::size_t kWidth = 24;
  std::string key;
  std::string digits;
  for (const char letter : path.filename().string() + '\0') {
    if (std::isdigit(static_cast<unsigned char>(letter)) != 0) {
      digits += letter;
      continue;
    }
    if (!digits.empty()) key += fmt::format("{:0>{}}", digits, kWidth);
    digits.clear();
    key += letter;
  }
  return key + path.filename().string();
}

std::vector<Path> frame_paths(const Path& folder, const ReadOptions& options) {
  std::vector<std::pair<std::string, Path>> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const Path& path = entry.path();
    std::error_code no_mask;
    if (path.filename().string().starts_with('.') || names_gzip(path)) continue;
    const Format* format = find_format(path);
    if (format == nullptr || format->open_image == nullptr) continue;
    if (!std::filesystem::equivalent(path, options.mask, no_mask) &&
        !std::filesystem::equivalent(path, options.leave, no_mask))
      found.emplace_back(natural_key(path), path);
  }
  if (error) throw InputError("cannot be read: " + error.message());
  if (found.empty()) throw InputError("it is a folder, and holds no PNG, JPEG, BMP or TIFF frames");
  std::ranges::sort(found);
  std::vector<Path> paths;
  for (const auto& keyed : found) paths.push_back(keyed.second);
  return paths;
}

/// The format in which frames of this layout are written exactly.
const Format& frame_format(const Raster& raster) {
  const bool usual =
      (raster.type == kUint8 || raster.type == kUint16) && (raster.bands == 1 || raster.bands == 3);
  return *find_format(usual ? "frame.png" : "frame.tif");
}

struct FrameFile {
  std::unique_ptr<ImageFile> image;
  Path name;
  /// Whether it is written as PNG, since its own format would change observed pixels.
  bool converted = false;
};

class FramesDataset final : public ImageDataset {
 public:
  FramesDataset(std::vector<Frame> frames, std::vector<FrameFile> files, const ReadOptions& options)
      : ImageDataset(std::move(frames), *files.front().image, options), files_(std::move(files)) {}

  void check_write() const override {
    std::set<Path> names;
    for (const FrameFile& file : files_) {
      if (file.converted) (void)find_format(file.name);
      if (names.insert(file.name).second) continue;
      throw InputError(fmt::format("two frames would be written as {}", file.name.string()));
    }
  }

  void write(const Values& grid, const Path& folder) const override {
    const std::vector<Raster> frames = filled_frames(grid);
    for (std::size_t at = 0; at < frames.size(); ++at) {
      const FrameFile& file = files_[at];
      if (file.converted) {
        find_format(file.name)->write_frame(frames[at], file.image->notes, folder / file.name);
      } else {
        file.image->write({frames[at]}, folder / file.name);
      }
    }
  }

 private:
  std::vector<FrameFile> files_;
};

std::unique_ptr<Dataset> read_frames(const Path& folder, const ReadOptions& options) {
  const std::vector<Path> paths = frame_paths(folder, options);
  std::vector<ImageDataset::Frame> frames;
  std::vector<FrameFile> files;
  for (const Path& path : paths) {
    const Format& format = *find_format(path);
    auto image = naming_file(path, [&] { return format.open_image(read_file(path)); });
    if (image->frames.size() != 1) {
      throw InputError(fmt::format("{}: a frame of a folder must have one page", path.string()));
    }
    const Raster& raster = image->frames.front();
    const auto coding_of = [](const ImageFile& file) {
      return std::pair(fmt::format("{}", file.no_data.value_or(NAN)), file.packings);
    };
    if (!files.empty() && coding_of(*image) != coding_of(*files.front().image)) {
      throw InputError(
          fmt::format("the frames differ in their no-data value, scale or offset: {} and {}",
                      frames.front().name, path.filename().string()));
    }
    if (frames.empty()) {
      StoredArray{raster.type, {paths.size(), raster.rows, raster.columns, raster.bands}}
          .require_room();
    }
    frames.push_back({std::move(image->frames.front()), path.filename()});
    const bool converted = format.name == "jpeg" && !options.lossy;
    files.push_back({std::move(image), path.filename(), converted});
    if (converted) files.back().name.replace_extension(".png");
  }
  ImageFile& first = *files.front().image;
  first.kind = fmt::format("folder of frames, {} to {}", frames.front().name, frames.back().name);
  if (std::ranges::any_of(files, &FrameFile::converted)) {
    first.warnings.emplace_back(
        "in a folder, JPEG frames are written as PNG to keep their pixels; --lossy keeps them "
        "JPEG");
  }
  return std::make_unique<FramesDataset>(std::move(frames), std::move(files), options);
}

void write_frames(const Export& what, const Path& folder) {
  const std::vector<Raster> frames = exported_frames(what, kFolderLimits);
  const Format& format = frame_format(frames.front());
  const std::size_t digits = std::max<std::size_t>(4, std::to_string(frames.size()).size());
  for (std::size_t at = 0; at < frames.size(); ++at) {
    format.write_frame(frames[at], exported_notes(what),
                       folder / fmt::format("frame{:0{}}{}", at + 1, digits, format.extensions[0]));
  }
}

}  // namespace

void define_frames(Format& format) {
  format.read = read_frames;
  format.check = [](const Export& what) { (void)frame_format(check_image(what, kFolderLimits)); };
  format.write = write_frames;
}

}  // namespace tenfill::io
