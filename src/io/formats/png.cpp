#include <fmt/format.h>
#include <png.h>

#include <stdexcept>

#include "io/deflate.hpp"
#include "io/formats/formats.hpp"
#include "io/image/image_dataset.hpp"
#include "io/image/image_export.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr ImageLimits kPngLimits{.format = "PNG", .bits = 16, .palette = true};

void ignore_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

/// libpng's state, for reading or writing. Its errors leave it as exceptions.
struct PngState {
  explicit PngState(bool to_write) : writing(to_write) {
    const auto refuse = [](png_structp, png_const_charp message) {
      throw InputError(fmt::format("the PNG image is damaged: {}", message));
    };
    const auto fail = [](png_structp, png_const_charp message) {
      throw std::runtime_error(fmt::format("the output could not be written: {}", message));
    };
    png = writing
              ? png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore_png_warning)
              : png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, ignore_png_warning);
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Metadata is passed on as it is, without libpng reading it.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, nullptr, -1);
  }
  ~PngState() {
    writing ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr);
  }
  PngState(const PngState&) = delete;
  PngState& operator=(const PngState&) = delete;

  bool writing;
  png_structp png = nullptr;
  png_infop info = nullptr;
};

void set_png_palette(const PngState& state, const Palette& palette) {
  std::vector<png_color> colours;
  std::vector<png_byte> opacities;
  for (const auto& [red, green, blue, opacity] : palette) {
    colours.push_back({red, green, blue});
    opacities.push_back(opacity);
  }
  while (!opacities.empty() && opacities.back() == UINT8_MAX) opacities.pop_back();
  png_set_PLTE(state.png, state.info, colours.data(), static_cast<int>(colours.size()));
  if (opacities.empty()) return;
  png_set_tRNS(state.png, state.info, opacities.data(), static_cast<int>(opacities.size()),
               nullptr);
}

Palette png_palette(const PngState& state) {
  png_colorp colours = nullptr;
  png_bytep opacities = nullptr;
  int count = 0;
  int translucent = 0;
  png_get_PLTE(state.png, state.info, &colours, &count);
  png_get_tRNS(state.png, state.info, &opacities, &translucent, nullptr);
  Palette palette;
  for (int at = 0; at < count; ++at) {
    palette.push_back({colours[at].red, colours[at].green, colours[at].blue,
                       at < translucent ? opacities[at] : png_byte{UINT8_MAX}});
  }
  return palette;
}

class PngFile final : public ImageFile {
 public:
  struct Chunk {
    std::string name;
    std::string data;
    /// What it follows: the header, the palette or the pixels.
    int after = PNG_HAVE_IHDR;
  };

  void write(const std::vector<Raster>& filled, const Path& path) const override {
    const Raster& raster = filled.front();
    Sink sink(path);
    const PngState state(true);
    const auto put = [](png_structp png, png_bytep bytes, std::size_t size) {
      static_cast<Sink*>(png_get_io_ptr(png))->write({reinterpret_cast<char*>(bytes), size});
    };
    png_set_write_fn(state.png, &sink, put, [](png_structp) {});
    png_set_compression_level(state.png, 4);
    png_set_IHDR(state.png, state.info, raster.columns, raster.rows,
                 static_cast<int>(raster.bits > 0 ? raster.bits : 8 * raster.type.size),
                 !raster.palette.empty() ? PNG_COLOR_TYPE_PALETTE
                                         : (raster.bands == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                                               (raster.alpha ? PNG_COLOR_MASK_ALPHA : 0),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!raster.palette.empty()) set_png_palette(state, raster.palette);
    png_write_info_before_PLTE(state.png, state.info);
    write_chunks(state.png, PNG_HAVE_IHDR);
    png_write_info(state.png, state.info);
    write_chunks(state.png, PNG_HAVE_PLTE);
    png_set_packing(state.png);
    png_set_swap(state.png);
    for (std::size_t row = 0; row < raster.rows; ++row) {
      png_write_row(state.png, reinterpret_cast<png_const_bytep>(raster.row(row)));
    }
    write_chunks(state.png, PNG_AFTER_IDAT);
    png_write_end(state.png, nullptr);
    sink.close();
  }

  std::vector<Chunk> chunks;

 private:
  void write_chunks(png_structp png, int after) const {
    for (const Chunk& chunk : chunks) {
      if (chunk.after != after) continue;
      png_write_chunk(png, reinterpret_cast<png_const_bytep>(chunk.name.c_str()),
                      reinterpret_cast<png_const_bytep>(chunk.data.data()), chunk.data.size());
    }
  }
};

/// The profile in an iCCP chunk follows its name, a 0 and the method of compression.
std::string unpacked_profile(std::string_view chunk) {
  const std::size_t name = chunk.find('\0');
  if (name == std::string_view::npos || name + 2 > chunk.size()) return "";
  try {
    return std::string(inflate_bytes(chunk.substr(name + 2)).view);
  } catch (const InputError&) {
    return "";  // Viewers show such an image without its profile.
  }
}

void keep_png_chunks(const PngState& state, bool expanded, PngFile& image) {
  png_unknown_chunkp found = nullptr;
  const int count = png_get_unknown_chunks(state.png, state.info, &found);
  for (const png_unknown_chunk& chunk : std::span(found, count)) {
    const std::string name(chunk.name, chunk.name + 4);
    const std::string data(chunk.data, chunk.data + chunk.size);
    if (name == "acTL") throw InputError("it is animated; save its frames in a folder or a TIFF");
    if (name == "CgBI") throw InputError("it is in Apple's own variant of PNG");
    if (name == "eXIf") image.notes.exif = data;
    if (name == "iCCP") image.notes.colour_profile = unpacked_profile(data);
    // These describe a depth that is gone, or where Apple's encoder cut the pixels.
    if (name == "iDOT" || (expanded && (name == "bKGD" || name == "sBIT"))) continue;
    image.chunks.push_back({name, data, chunk.location});
  }
}

Raster read_png_pixels(const PngState& state) {
  const bool indexed = png_get_color_type(state.png, state.info) == PNG_COLOR_TYPE_PALETTE;
  const std::size_t bits = png_get_bit_depth(state.png, state.info);
  indexed ? png_set_packing(state.png) : png_set_expand(state.png);
  png_set_swap(state.png);
  const int passes = png_set_interlace_handling(state.png);
  png_read_update_info(state.png, state.info);
  const int colour = png_get_color_type(state.png, state.info);
  Raster raster{.rows = png_get_image_height(state.png, state.info),
                .columns = png_get_image_width(state.png, state.info),
                .bands = !indexed && (colour & PNG_COLOR_MASK_COLOR) != 0 ? 3U : 1U,
                .alpha = (colour & PNG_COLOR_MASK_ALPHA) != 0,
                .type = png_get_bit_depth(state.png, state.info) == 16 ? kUint16 : kUint8};
  if (indexed) raster.palette = png_palette(state);
  if (indexed && bits < 8) raster.bits = bits;
  auto* samples = reinterpret_cast<png_bytep>(raster.allocate());
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t row = 0; row < raster.rows; ++row) {
      png_read_row(state.png, samples + row * raster.row_size(), nullptr);
    }
  }
  png_read_end(state.png, state.info);
  return raster;
}

std::unique_ptr<ImageFile> open_png(const Bytes& file) {
  constexpr double kBestRatio = 1032;
  if (!file.view.starts_with("\x89PNG")) throw InputError("it is not a PNG image");
  const PngState state(false);
  std::string_view rest = file.view;
  png_set_read_fn(state.png, &rest, [](png_structp png, png_bytep into, std::size_t size) {
    auto& left = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (left.size() < size) throw InputError("the PNG image is truncated");
    left.remove_prefix(left.copy(reinterpret_cast<char*>(into), size));
  });
  png_read_info(state.png, state.info);
  const png_uint_32 rows = png_get_image_height(state.png, state.info);
  if (static_cast<double>(png_get_rowbytes(state.png, state.info)) * rows >
      kBestRatio * static_cast<double>(file.view.size())) {
    throw InputError(fmt::format("the file is truncated: it is too short for its {} x {} pixels",
                                 rows, png_get_image_width(state.png, state.info)));
  }
  const bool expanded = png_get_color_type(state.png, state.info) != PNG_COLOR_TYPE_PALETTE &&
                        (png_get_bit_depth(state.png, state.info) < 8 ||
                         png_get_valid(state.png, state.info, PNG_INFO_tRNS) != 0);
  auto image = std::make_unique<PngFile>();
  image->kind = "PNG image";
  image->frames = {read_png_pixels(state)};
  keep_png_chunks(state, expanded, *image);
  return image;
}

void write_png_frame(const Raster& raster, const ImageNotes& notes, const Path& path) {
  PngFile image;
  if (!notes.colour_profile.empty()) {
    image.chunks.push_back(
        {"iCCP", std::string("icc\0\0", 5) + deflate_bytes(notes.colour_profile)});
  }
  if (!notes.exif.empty()) image.chunks.push_back({"eXIf", notes.exif});
  image.write({raster}, path);
}

}  // namespace

void define_png(Format& format) {
  define_image_reading<open_png>(format);
  format.check = [](const Export& what) { (void)check_image(what, kPngLimits); };
  format.write = [](const Export& what, const Path& path) {
    write_png_frame(exported_frames(what, kPngLimits).front(), exported_notes(what), path);
  };
  format.write_frame = write_png_frame;
}

}  // namespace tenfill::io
