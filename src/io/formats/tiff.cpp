#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "core/memory.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/tiff_file.hpp"
#include "io/image/image_dataset.hpp"
#include "io/image/image_export.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr ImageLimits kTiffLimits{.format = "TIFF", .stack = true};

void describe_tiff_page(const TiffHandle& tiff, const Raster& raster, const ImageNotes& notes) {
  const std::size_t colours = raster.bands == 3 ? 3 : 1;
  std::vector<std::uint16_t> extra(raster.bands - colours, EXTRASAMPLE_UNSPECIFIED);
  if (raster.alpha) extra.push_back(EXTRASAMPLE_UNASSALPHA);
  const auto set = [&](std::uint32_t tag, std::size_t value) {
    tiff.check(TIFFSetField(tiff, tag, static_cast<std::uint32_t>(value)) == 1);
  };
  set(TIFFTAG_IMAGELENGTH, raster.rows);
  set(TIFFTAG_IMAGEWIDTH, raster.columns);
  set(TIFFTAG_SAMPLESPERPIXEL, colours + extra.size());
  set(TIFFTAG_BITSPERSAMPLE, 8 * raster.type.size);
  set(TIFFTAG_SAMPLEFORMAT, raster.type.kind == Scalar::real      ? SAMPLEFORMAT_IEEEFP
                            : raster.type.kind == Scalar::integer ? SAMPLEFORMAT_INT
                                                                  : SAMPLEFORMAT_UINT);
  set(TIFFTAG_PHOTOMETRIC, colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_ROWSPERSTRIP, std::max<std::size_t>(1, (1 << 16) / raster.row_size()));
  if (!extra.empty()) {
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data());
  }
  if (const std::string& profile = notes.colour_profile; !profile.empty()) {
    TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()),
                 profile.data());
  }
}

/// Gives a new page the tags of an old one that still hold for it.
void copy_tiff_tags(const TiffHandle& from, const TiffHandle& to) {
  for (const std::uint32_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION}) {
    if (float value = 0; TIFFGetField(from, tag, &value) == 1) TIFFSetField(to, tag, value);
  }
  for (const std::uint32_t tag : {TIFFTAG_RESOLUTIONUNIT, TIFFTAG_ORIENTATION}) {
    if (std::uint16_t value = 0; TIFFGetField(from, tag, &value) == 1) TIFFSetField(to, tag, value);
  }
  for (const std::uint32_t tag : {TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_ARTIST, TIFFTAG_COPYRIGHT,
                                  TIFFTAG_DATETIME, TIFFTAG_MAKE, TIFFTAG_MODEL}) {
    if (const std::string text = from.text(tag); !text.empty()) TIFFSetField(to, tag, text.c_str());
  }
}

class TiffFile final : public ImageFile {
 public:
  void write(const std::vector<Raster>& filled, const Path& path) const override {
    in_place ? write_in_place(filled, path) : write_anew(filled, path);
  }

  Bytes original;
  /// Where each frame's page lies in `original`.
  std::vector<std::uint64_t> pages;
  /// Whether the pages can take any new samples as they are.
  bool in_place = false;

 private:
  /// Exchanges the strips or tiles in a copy of the file, which keeps every tag.
  void write_in_place(const std::vector<Raster>& filled, const Path& path) const {
    write_file(path, original.view);
    original.release();
    const TiffHandle tiff(path, "r+");
    for (std::size_t at = 0; at < filled.size(); ++at) {
      tiff.check(TIFFSetSubDirectory(tiff, pages[at]) == 1);
      tiff.write_blocks(filled[at]);
      tiff.check(TIFFFlush(tiff) == 1);
    }
  }

  void write_anew(const std::vector<Raster>& filled, const Path& path) const {
    const bool big = filled.size() * filled.front().samples.view.size() > 0xf0000000;
    const TiffHandle tiff(path, big ? "w8" : "w");
    std::optional<TiffHandle> old;
    if (!pages.empty()) old.emplace(original.view);
    for (std::size_t at = 0; at < filled.size(); ++at) {
      describe_tiff_page(tiff, filled[at], notes);
      if (old && TIFFSetSubDirectory(*old, pages[at]) == 1) copy_tiff_tags(*old, tiff);
      tiff.write_blocks(filled[at]);
      tiff.check(TIFFWriteDirectory(tiff) == 1);
    }
  }
};

Raster tiff_layout(const TiffHandle& tiff) {
  const auto bits = tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto format = tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  Raster raster{tiff.number<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                tiff.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  if (format > SAMPLEFORMAT_VOID) throw InputError("its samples are complex numbers");
  raster.type = {format == SAMPLEFORMAT_IEEEFP ? Scalar::real
                 : format == SAMPLEFORMAT_INT  ? Scalar::integer
                                               : Scalar::natural,
                 bits % 8 == 0 ? bits / 8U : 0};
  std::uint16_t count = 0;
  const std::uint16_t* extra = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extra);
  raster.alpha = raster.bands > 1 && count > 0 && extra[count - 1] != EXTRASAMPLE_UNSPECIFIED;
  if (raster.alpha) --raster.bands;
  return raster;
}

/// Whether the stored samples are the data. Under ImageJ's palettes they are: those only tint.
bool stores_plain_samples(const TiffHandle& tiff, const Raster& raster) {
  const auto colours = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  if (colours == PHOTOMETRIC_PALETTE) {
    return raster.type.supported() && tiff.text(TIFFTAG_IMAGEDESCRIPTION).starts_with("ImageJ");
  }
  return raster.type.supported() && colours != PHOTOMETRIC_YCBCR;
}

bool compressed_without_loss(const TiffHandle& tiff) {
  constexpr std::array kLossless{
      COMPRESSION_NONE,     COMPRESSION_LZW,  COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE,
      COMPRESSION_PACKBITS, COMPRESSION_LZMA, COMPRESSION_ZSTD};
  return std::ranges::count(kLossless, tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION)) > 0;
}

/// Has libtiff turn palettes, YCbCr and samples of under 8 bits into grey or RGB bytes.
void read_rendered(const TiffHandle& tiff, Raster& raster) {
  std::array<char, 1024> why{};
  if (TIFFRGBAImageOK(tiff, why.data()) == 0 || raster.alpha) {
    throw InputError(fmt::format("tenfill cannot read this kind of TIFF. {}", why.data()));
  }
  raster.bands = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK ? 1 : 3;
  raster.type = kUint8;
  char* samples = raster.allocate();
  Buffer<std::uint32_t> pixels(raster.rows * raster.columns);
  tiff.check(TIFFReadRGBAImageOriented(tiff, raster.columns, raster.rows, pixels.data(),
                                       tiff.number<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 1);
  for (const std::uint32_t& pixel : pixels) {
    samples = std::copy_n(reinterpret_cast<const char*>(&pixel), raster.bands, samples);
  }
}

void read_tiff_page(const TiffHandle& tiff, TiffFile& image) {
  if ((tiff.number<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) !=
      0) {
    image.warnings = {"the TIFF file's previews and masks are neither read nor filled"};
    return;
  }
  Raster raster = tiff_layout(tiff);
  const bool plain = stores_plain_samples(tiff, raster);
  plain ? tiff.read_blocks(raster) : read_rendered(tiff, raster);
  image.in_place &= plain && compressed_without_loss(tiff);
  image.pages.push_back(TIFFCurrentDirOffset(tiff));
  image.frames.push_back(raster);
}

/// Past 4 GB, ImageJ gives only its first frame a page.
void require_all_pages(const std::string& description, std::size_t pages) {
  constexpr std::string_view kKey = "\nimages=";
  const std::size_t at = description.find(kKey);
  if (!description.starts_with("ImageJ") || at == std::string::npos) return;
  const std::size_t stated = std::strtoull(&description[at + kKey.size()], nullptr, 10);
  if (pages > 1 || stated <= 1) return;
  throw InputError(fmt::format("it has one page for {} frames; save it as BigTIFF", stated));
}

std::unique_ptr<ImageFile> open_tiff(const Bytes& file) {
  if (!file.view.starts_with("II") && !file.view.starts_with("MM")) {
    throw InputError("it is not a TIFF file");
  }
  TiffHandle tiff(file.view);
  auto image = std::make_unique<TiffFile>();
  image->kind = "TIFF file";
  image->original = file;
  image->in_place = true;
  image->notes.colour_profile = tiff.text(TIFFTAG_ICCPROFILE);
  const std::string description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  const std::string no_data = tiff.text(TIFFTAG_GDAL_NODATA);
  char* end = nullptr;
  const long double code = std::strtold(no_data.c_str(), &end);
  if (end != no_data.c_str() && !std::isnan(code)) image->no_data = code;

  for (bool more = true; more;) {
    tiff.forget_errors();
    read_tiff_page(tiff, *image);
    // Many small pages may each pass the test of memory, and together exhaust it.
    if (image->frames.size() == 1) {
      const Raster& first = image->frames.front();
      StoredArray{first.type,
                  {TIFFNumberOfDirectories(tiff), first.rows, first.columns, first.bands}}
          .require_room();
    }
    more = TIFFLastDirectory(tiff) == 0;
    tiff.check(!more || TIFFReadDirectory(tiff) == 1);
  }
  if (image->frames.empty()) throw InputError("the TIFF file holds only previews");
  require_all_pages(description, image->frames.size());
  return image;
}

void write_tiff_frames(const std::vector<Raster>& frames, const ImageNotes& notes,
                       const Path& path) {
  TiffFile image;
  image.notes = notes;
  image.write(frames, path);
}

}  // namespace

void define_tiff(Format& format) {
  define_image_reading<open_tiff>(format);
  format.check = [](const Export& what) { (void)check_image(what, kTiffLimits); };
  format.write = [](const Export& what, const Path& path) {
    write_tiff_frames(exported_frames(what, kTiffLimits), exported_notes(what), path);
  };
  format.write_frame = [](const Raster& raster, const ImageNotes& notes, const Path& path) {
    write_tiff_frames({raster}, notes, path);
  };
}

}  // namespace tenfill::io
