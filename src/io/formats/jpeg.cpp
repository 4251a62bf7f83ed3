#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "io/formats/formats.hpp"
#include "io/image/image_dataset.hpp"
#include "io/image/image_export.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using namespace std::string_view_literals;

constexpr ImageLimits kJpegLimits{.format = "JPEG", .bits = 8, .longest_side = JPEG_MAX_DIMENSION};
constexpr std::string_view kExifMark = "Exif\0\0"sv;
constexpr std::size_t kLongestMarker = 65533;

void require_lossy(bool allowed) {
  if (allowed) return;
  throw InputError(
      "JPEG cannot keep the observed pixels unchanged; write .png, or accept the loss with "
      "--lossy");
}

[[noreturn]] void refuse_jpeg(j_common_ptr state) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  state->err->format_message(state, message.data());
  throw InputError(fmt::format("the JPEG image is truncated or damaged: {}", message.data()));
}

/// libjpeg only warns of data that is cut or damaged, and makes up grey pixels for it.
void on_jpeg_message(j_common_ptr state, int level) {
  const int code = state->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                        code == JWRN_BOGUS_ICC || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) refuse_jpeg(state);
}

/// libjpeg's state for compressing or decompressing. Its errors leave it as exceptions.
template <class Struct>
struct JpegState : Struct {
  JpegState() : Struct() {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = refuse_jpeg;
    errors.emit_message = on_jpeg_message;
  }
  ~JpegState() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Struct*>(this))); }
  JpegState(const JpegState&) = delete;
  JpegState& operator=(const JpegState&) = delete;

  jpeg_error_mgr errors{};
};

class JpegFile final : public ImageFile {
 public:
  struct Marker {
    int code;
    std::string data;
  };

  void check_write(bool lossy) const override { require_lossy(lossy); }

  /// At the best quality and with no subsampling, which keeps pixels within a few levels.
  void write(const std::vector<Raster>& filled, const Path& path) const override {
    const Raster& raster = filled.front();
    std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "wbe"), &std::fclose);
    if (!file) fail_writing();
    JpegState<jpeg_compress_struct> state;
    state.errors.error_exit = [](j_common_ptr) { fail_writing(); };
    jpeg_create_compress(&state);
    jpeg_stdio_dest(&state, file.get());
    state.image_height = raster.rows;
    state.image_width = raster.columns;
    state.input_components = static_cast<int>(raster.bands);
    state.in_color_space = raster.bands == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, 100, TRUE);
    state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
    state.optimize_coding = TRUE;
    state.write_JFIF_header = markers.empty() ? TRUE : FALSE;
    jpeg_start_compress(&state, TRUE);
    write_markers(state);
    std::vector<JSAMPLE> line(raster.columns * raster.bands);
    for (std::size_t row = 0; row < raster.rows; ++row) {
      for (std::size_t column = 0; column < raster.columns; ++column) {
        std::copy_n(raster.row(row) + column * raster.pixel_size(), raster.bands,
                    &line[column * raster.bands]);
      }
      JSAMPROW start = line.data();
      jpeg_write_scanlines(&state, &start, 1);
    }
    jpeg_finish_compress(&state);
    if (std::fclose(file.release()) != 0) fail_writing();
  }

  /// Those of a file that was read. Without any, the notes are written instead.
  std::vector<Marker> markers;

 private:
  void write_markers(jpeg_compress_struct& state) const {
    const auto put = [&](int code, const std::string& data) {
      if (data.size() > kLongestMarker) return;
      jpeg_write_marker(&state, code, reinterpret_cast<const JOCTET*>(data.data()), data.size());
    };
    for (const Marker& marker : markers) put(marker.code, marker.data);
    if (!markers.empty()) return;
    if (!notes.exif.empty()) put(JPEG_APP0 + 1, std::string(kExifMark) + notes.exif);
    if (const std::string& profile = notes.colour_profile; !profile.empty()) {
      jpeg_write_icc_profile(&state, reinterpret_cast<const JOCTET*>(profile.data()),
                             profile.size());
    }
  }
};

void keep_jpeg_markers(jpeg_decompress_struct& state, JpegFile& image) {
  for (auto* marker = state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string data(marker->data, marker->data + marker->data_length);
    if (data.starts_with(kExifMark)) image.notes.exif = data.substr(kExifMark.size());
    // These tell how the old pixels were coded, and where further images followed them.
    if (data.starts_with("Adobe") && marker->marker == JPEG_APP0 + 14) continue;
    if (data.starts_with("MPF\0"sv)) continue;
    image.markers.push_back({marker->marker, data});
  }
  JOCTET* profile = nullptr;
  unsigned size = 0;
  if (jpeg_read_icc_profile(&state, &profile, &size) == FALSE) return;
  const std::unique_ptr<JOCTET, decltype(&std::free)> freeing(profile, &std::free);
  image.notes.colour_profile.assign(profile, profile + size);
}

std::unique_ptr<ImageFile> open_jpeg(const Bytes& file) {
  if (!file.view.starts_with("\xff\xd8")) throw InputError("it is not a JPEG image");
  JpegState<jpeg_decompress_struct> state;
  jpeg_create_decompress(&state);
  jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(file.view.data()), file.view.size());
  jpeg_save_markers(&state, JPEG_COM, kLongestMarker);
  for (int n = 0; n < 16; ++n) jpeg_save_markers(&state, JPEG_APP0 + n, kLongestMarker);
  jpeg_read_header(&state, TRUE);
  if (state.out_color_space != JCS_GRAYSCALE && state.out_color_space != JCS_RGB) {
    throw InputError("its colours are CMYK; tenfill takes JPEG images in grey or RGB");
  }
  auto image = std::make_unique<JpegFile>();
  image->kind = "JPEG image";
  keep_jpeg_markers(state, *image);
  Raster raster{state.image_height, state.image_width, state.out_color_space == JCS_RGB ? 3U : 1U};
  auto* samples = reinterpret_cast<JSAMPLE*>(raster.allocate());
  jpeg_start_decompress(&state);
  while (state.output_scanline < state.output_height) {
    JSAMPROW line = samples + state.output_scanline * raster.row_size();
    jpeg_read_scanlines(&state, &line, 1);
  }
  image->frames = {raster};
  return image;
}

void check_jpeg(const Export& what) {
  (void)check_image(what, kJpegLimits);
  require_lossy(what.from != nullptr && what.from->lossy);
}

void write_jpeg(const Export& what, const Path& path) {
  JpegFile image;
  image.notes = exported_notes(what);
  image.write(exported_frames(what, kJpegLimits), path);
}

}  // namespace

void define_jpeg(Format& format) {
  define_image_reading<open_jpeg>(format);
  format.check = check_jpeg;
  format.write = write_jpeg;
}

}  // namespace tenfill::io
