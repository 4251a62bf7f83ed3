#include "io/formats/tiff_pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/memory.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

void set_tiff_number(const TiffHandle& tiff, std::uint32_t tag, std::size_t value) {
  tiff.check(TIFFSetField(tiff, tag, static_cast<std::uint32_t>(value)) == 1);
}

void set_tiff_layout(const TiffHandle& tiff, const Raster& raster) {
  set_tiff_number(tiff, TIFFTAG_IMAGELENGTH, raster.rows);
  set_tiff_number(tiff, TIFFTAG_IMAGEWIDTH, raster.columns);
  set_tiff_number(tiff, TIFFTAG_SAMPLESPERPIXEL, raster.bands + (raster.alpha ? 1 : 0));
  set_tiff_number(tiff, TIFFTAG_BITSPERSAMPLE,
                  raster.bits > 0 ? raster.bits : 8 * raster.type.size);
  set_tiff_number(tiff, TIFFTAG_SAMPLEFORMAT,
                  raster.type.kind == Scalar::real      ? SAMPLEFORMAT_IEEEFP
                  : raster.type.kind == Scalar::integer ? SAMPLEFORMAT_INT
                                                        : SAMPLEFORMAT_UINT);
}

void describe_tiff_page(const TiffHandle& tiff, const Raster& raster, const ImageNotes& notes) {
  const std::size_t colours = raster.bands == 3 ? 3 : 1;
  std::vector<std::uint16_t> extra(raster.bands - colours, EXTRASAMPLE_UNSPECIFIED);
  if (raster.alpha) extra.push_back(EXTRASAMPLE_UNASSALPHA);
  set_tiff_layout(tiff, raster);
  set_tiff_number(tiff, TIFFTAG_PHOTOMETRIC,
                  !raster.palette.empty() ? PHOTOMETRIC_PALETTE
                  : colours == 3          ? PHOTOMETRIC_RGB
                                          : PHOTOMETRIC_MINISBLACK);
  set_tiff_number(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set_tiff_number(tiff, TIFFTAG_ROWSPERSTRIP,
                  std::max<std::size_t>(1, (1 << 16) / raster.row_size()));
  if (!extra.empty()) {
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data());
  }
  if (!raster.palette.empty()) {
    std::array<std::array<std::uint16_t, 256>, 3> map{};
    for (std::size_t at = 0; at < 3 * raster.palette.size(); ++at) {
      map.at(at % 3).at(at / 3) = 257 * raster.palette[at / 3].at(at % 3);
    }
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map[0].data(), map[1].data(), map[2].data());
  }
  if (const std::string& profile = notes.colour_profile; !profile.empty()) {
    TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()),
                 profile.data());
  }
  for (const TiffTag& tag : notes.place) tiff.set_tag(tag);
}

/// The colour map, or the greys that samples of under 8 bits stand for.
Palette tiff_palette(const TiffHandle& tiff, const Raster& raster) {
  const auto colours = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  const std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  const bool mapped = colours == PHOTOMETRIC_PALETTE &&
                      TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) == 1;
  if (raster.bands > 1 || raster.alpha || raster.type != kUint8 || (!mapped && raster.bits == 0)) {
    return {};
  }
  const auto last = static_cast<std::size_t>(raster.highest());
  Palette palette;
  for (std::size_t at = 0; at <= last; ++at) {
    const std::size_t grey =
        (colours == PHOTOMETRIC_MINISWHITE ? last - at : at) * UINT8_MAX / last;
    const auto level = [&](const std::uint16_t* map) {
      return static_cast<std::uint8_t>(mapped ? map[at] >> 8 : grey);
    };
    palette.push_back({level(red), level(green), level(blue), UINT8_MAX});
  }
  return palette;
}

void render_tiff_page(const TiffHandle& tiff, Raster& raster) {
  char* samples = raster.allocate();
  Buffer<std::uint32_t> pixels(raster.rows * raster.columns);
  tiff.check(TIFFReadRGBAImageOriented(tiff, raster.columns, raster.rows, pixels.data(),
                                       tiff.number<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 1);
  for (const std::uint32_t& pixel : pixels) {
    samples = std::copy_n(reinterpret_cast<const char*>(&pixel), raster.bands, samples);
  }
}

}  // namespace

Raster tiff_layout(const TiffHandle& tiff) {
  const std::size_t bits = tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto format = tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto colours = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  Raster raster{tiff.number<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                tiff.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  raster.type = {format == SAMPLEFORMAT_IEEEFP ? Scalar::real
                 : format == SAMPLEFORMAT_INT  ? Scalar::integer
                                               : Scalar::natural,
                 std::bit_ceil((bits + 7) / 8)};
  if (bits != 8 * raster.type.size) raster.bits = bits;
  std::uint16_t count = 0;
  const std::uint16_t* extra = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extra);
  raster.alpha = raster.bands > 1 && count > 0 && extra[count - 1] != EXTRASAMPLE_UNSPECIFIED;
  if (raster.alpha) --raster.bands;
  // Programs disagree on the order of the bytes in 24 bits.
  const bool odd =
      raster.bits > 0 && (raster.type.kind != Scalar::natural || bits == 24 || bits > 32);
  const bool luma = colours == PHOTOMETRIC_YCBCR && (bits != 8 || raster.pixel_size() != 3);
  if (odd || luma || format > SAMPLEFORMAT_VOID || colours == PHOTOMETRIC_LOGL ||
      colours == PHOTOMETRIC_LOGLUV) {
    raster.type = kNotNumeric;
  }
  return raster;
}

Raster read_tiff_page(const TiffHandle& tiff, std::optional<long double> no_data) {
  Raster raster = tiff_layout(tiff);
  const auto compression = tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) > SAMPLEFORMAT_VOID) {
    throw InputError("its samples are complex numbers");
  }
  if (!raster.type.supported()) {
    throw InputError(fmt::format("tenfill cannot read this kind of TIFF, with samples of {} bits",
                                 tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)));
  }
  if (TIFFIsCODECConfigured(compression) == 0) {
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    throw InputError(
        fmt::format("tenfill cannot unpack its compression {} ({}); save it with deflate",
                    compression, codec == nullptr ? "unknown" : codec->name));
  }
  raster.palette = tiff_palette(tiff, raster);
  if (tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    if (compression != COMPRESSION_JPEG ||
        tiff.number<std::uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG) {
      render_tiff_page(tiff, raster);
      return raster;
    }
    set_tiff_number(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  const StoredArray none{.type = raster.type, .shape = {0}};
  tiff.read_blocks(raster, resized(none, {1}, no_data.value_or(0)).bytes.view);
  return raster;
}

TiffPage locate_tiff_page(const TiffHandle& tiff) {
  TiffPage page{TIFFCurrentDirOffset(tiff), tiff.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                (tiff.number<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0};
  const std::uint32_t count =
      (TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles : TIFFNumberOfStrips)(tiff);
  for (std::uint32_t block = 0; block < count; ++block) page.extents.push_back(tiff.extent(block));
  return page;
}

void encode_tiff_page(const TiffHandle& tiff, const Raster& raster, TiffPage& page) {
  constexpr std::array kPredicting{COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE,
                                   COMPRESSION_LZMA, COMPRESSION_ZSTD};
  auto compression = tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION);
  std::uint16_t predictor = PREDICTOR_NONE;
  if (std::ranges::count(kPredicting, compression) > 0) {
    predictor = tiff.number<std::uint16_t>(TIFFTAG_PREDICTOR);
  } else if (compression != COMPRESSION_NONE && compression != COMPRESSION_PACKBITS) {
    compression = page.changed[TIFFTAG_COMPRESSION] = COMPRESSION_ADOBE_DEFLATE;
    page.dropped = {TIFFTAG_PREDICTOR, TIFFTAG_JPEGTABLES, TIFFTAG_LERC_PARAMETERS,
                    TIFFTAG_GROUP3OPTIONS, TIFFTAG_GROUP4OPTIONS};
    for (int tag = TIFFTAG_JPEGPROC; tag <= TIFFTAG_JPEGACTABLES; ++tag)
      page.dropped.push_back(tag);
  }
  if (tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
    page.changed[TIFFTAG_PHOTOMETRIC] = PHOTOMETRIC_RGB;
    for (int tag = TIFFTAG_YCBCRCOEFFICIENTS; tag <= TIFFTAG_REFERENCEBLACKWHITE; ++tag) {
      page.dropped.push_back(tag);
    }
  }
  // Floats under their predictor have one order of bytes in any file, and libtiff 4.5.0 reverses
  // it in a big-endian one.
  const bool swapped = TIFFIsBigEndian(tiff) != 0 && predictor != PREDICTOR_FLOATINGPOINT;
  std::string encoded;
  const TiffHandle scratch(&encoded, swapped ? "w8b" : "w8l");
  set_tiff_layout(scratch, raster);
  set_tiff_number(scratch, TIFFTAG_COMPRESSION, compression);
  if (predictor != PREDICTOR_NONE) set_tiff_number(scratch, TIFFTAG_PREDICTOR, predictor);
  for (const std::uint32_t tag : {TIFFTAG_PLANARCONFIG, TIFFTAG_FILLORDER}) {
    set_tiff_number(scratch, tag, tiff.number<std::uint16_t>(tag));
  }
  for (const std::uint32_t tag : TIFFIsTiled(tiff) != 0
                                     ? std::vector{TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH}
                                     : std::vector{TIFFTAG_ROWSPERSTRIP}) {
    set_tiff_number(scratch, tag, tiff.number<std::uint32_t>(tag));
  }
  scratch.write_blocks(raster);
  const Bytes all = Bytes::own(std::exchange(encoded, {}));
  for (const auto& [offset, size] : locate_tiff_page(scratch).extents) {
    page.blocks.push_back(all.part(offset, size));
  }
  scratch.check(page.blocks.size() == page.extents.size());
}

void write_new_tiff(const std::vector<Raster>& frames, const ImageNotes& notes, const Path& path) {
  const bool big = frames.size() * frames.front().samples.view.size() > 0xf0000000;
  const TiffHandle tiff(path, big ? "w8" : "w");
  for (const Raster& frame : frames) {
    describe_tiff_page(tiff, frame, notes);
    tiff.write_blocks(frame);
    tiff.check(TIFFWriteDirectory(tiff) == 1);
  }
}

}  // namespace tenfill::io
