#include <algorithm>

#include "io/formats/formats.hpp"
#include "io/formats/tiff_notes.hpp"
#include "io/formats/tiff_pages.hpp"
#include "io/image/image_dataset.hpp"
#include "io/image/image_export.hpp"
#include "io/image/overview.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr ImageLimits kTiffLimits{.format = "TIFF", .stack = true, .palette = true};

class TiffFile final : public ImageFile {
 public:
  explicit TiffFile(Bytes file);

  void write(const std::vector<Raster>& filled, const Path& path) const override;

 private:
  /// A frame's page, and those of its masks and overviews, with their samples.
  struct Family {
    std::size_t page;
    Bytes shown{};
    std::vector<std::pair<std::size_t, Raster>> copies{};
  };

  void read_frame(const TiffHandle& tiff);
  void read_copy(const TiffHandle& tiff, std::size_t frame);

  Bytes original_;
  std::vector<TiffPage> pages_;
  std::vector<Family> families_;
};

TiffFile::TiffFile(Bytes file) : original_(std::move(file)) {
  TiffHandle tiff(original_.view);
  kind = "TIFF file";
  notes.colour_profile = tiff.text(TIFFTAG_ICCPROFILE);
  const std::string description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  tinted = description.starts_with("ImageJ");
  read_gdal_notes(tiff, *this);
  std::vector<std::pair<std::uint64_t, std::size_t>> children;
  for (bool more = true; more;) {
    tiff.forget_errors();
    const auto type = tiff.number<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    (type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0 ? read_frame(tiff)
                                                          : read_copy(tiff, frames.size() - 1);
    std::uint16_t count = 0;
    const std::uint64_t* offsets = nullptr;
    TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets);
    for (std::size_t k = 0; k < count; ++k) children.emplace_back(offsets[k], frames.size() - 1);
    more = TIFFLastDirectory(tiff) == 0;
    tiff.check(!more || TIFFReadDirectory(tiff) == 1);
  }
  if (frames.empty()) throw InputError("the TIFF file holds only previews");
  for (const auto& [offset, frame] : children) {
    if (offset != 0 && std::ranges::count(pages_, offset, &TiffPage::directory) == 0 &&
        TIFFSetSubDirectory(tiff, offset) == 1) {
      read_copy(tiff, frame);
    }
  }
  stack = stack_axes(description, frames.size());
}

void TiffFile::read_frame(const TiffHandle& tiff) {
  const Raster& raster = frames.emplace_back(read_tiff_page(tiff, no_data));
  families_.push_back({pages_.size()});
  pages_.push_back(locate_tiff_page(tiff));
  if (frames.size() > 1) return;
  // A palette of over 256 entries, or beside other samples, is not read, but still names classes.
  classes |= raster.palette.empty() && raster.bands == 1 && !tinted &&
             tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_PALETTE;
  // Many small pages may each pass the test of memory, and together exhaust it.
  StoredArray{raster.type,
              {TIFFNumberOfDirectories(tiff), raster.rows, raster.columns, raster.bands}}
      .require_room();
}

void TiffFile::read_copy(const TiffHandle& tiff, std::size_t frame) {
  const Raster layout = tiff_layout(tiff);
  const auto type = tiff.number<std::uint32_t>(TIFFTAG_SUBFILETYPE);
  const bool mask = (type & FILETYPE_MASK) != 0;
  const bool follows =
      frame < frames.size() && layout.rows <= frames[frame].rows &&
      layout.columns <= frames[frame].columns &&
      (mask ? layout.type == kUint8 && layout.pixel_size() == 1
            : (type & FILETYPE_REDUCEDIMAGE) != 0 && layout.type == frames[frame].type &&
                  layout.pixel_size() == frames[frame].pixel_size());
  if (!follows) {
    warnings = {"the TIFF file has a preview or mask unlike its image, which stays as it is"};
    pages_.push_back({TIFFCurrentDirOffset(tiff)});
    return;
  }
  const Raster raster = read_tiff_page(tiff, mask ? std::nullopt : no_data);
  if (mask && raster.rows == frames[frame].rows && raster.columns == frames[frame].columns) {
    frames[frame].shown = families_[frame].shown = raster.samples;
  }
  families_[frame].copies.emplace_back(pages_.size(), raster);
  pages_.push_back(locate_tiff_page(tiff));
}

void TiffFile::write(const std::vector<Raster>& filled, const Path& path) const {
  const TiffHandle tiff(original_.view);
  std::vector<TiffPage> pages = pages_;
  const auto turn_to = [&](std::size_t page) {
    tiff.check(TIFFSetSubDirectory(tiff, pages[page].directory) == 1);
  };
  for (std::size_t frame = 0; frame < filled.size(); ++frame) {
    const Family& family = families_[frame];
    turn_to(family.page);
    Raster before = read_tiff_page(tiff, no_data);
    before.shown = family.shown;
    const FilledPixels fills(before, filled[frame], no_data);
    if (!fills.any()) continue;
    encode_tiff_page(tiff, filled[frame], pages[family.page]);
    for (const auto& [page, copy] : family.copies) {
      turn_to(page);
      encode_tiff_page(tiff, pages[page].mask ? fills.unmasked(copy) : fills.refreshed(copy),
                       pages[page]);
    }
  }
  write_file(path, patched_tiff(original_.view, pages));
}

std::unique_ptr<ImageFile> open_tiff(const Bytes& file) {
  if (!file.view.starts_with("II") && !file.view.starts_with("MM")) {
    throw InputError("it is not a TIFF file");
  }
  return std::make_unique<TiffFile>(file);
}

}  // namespace

void define_tiff(Format& format) {
  define_image_reading<open_tiff>(format);
  format.check = [](const Export& what) { (void)check_image(what, kTiffLimits); };
  format.write = [](const Export& what, const Path& path) {
    write_new_tiff(exported_frames(what, kTiffLimits), exported_notes(what), path);
  };
  format.write_frame = [](const Raster& raster, const ImageNotes& notes, const Path& path) {
    write_new_tiff({raster}, notes, path);
  };
}

}  // namespace tenfill::io
