#include "io/formats/tiff_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// What follows the first `key`, up to a quote, a tag or the line's end.
std::string text_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + key.size());
  return std::string(text.substr(0, text.find_first_of("\"<\n")));
}

std::size_t count_after(std::string_view text, std::string_view key) {
  return std::strtoull(text_after(text, key).c_str(), nullptr, 10);
}

/// NaN where the text is no number, such as the "1.#QNAN" of Windows.
long double gdal_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  return end != text.c_str() && (*end == '\0' || *end == ' ') ? number : NAN;
}

void read_gdal_item(std::string_view item, std::size_t bands, ImageFile& image) {
  const std::string role = text_after(item, "role=\"");
  const std::string value = text_after(item, ">");
  if (text_after(item, "name=\"") == "LAYER_TYPE" && value == "thematic") image.classes = true;
  const std::size_t band = count_after(item, "sample=\"");
  if ((role != "scale" && role != "offset") || band >= bands) return;
  const auto number = static_cast<double>(gdal_number(value));
  if (!std::isfinite(number) || (number == 0 && role == "scale")) {
    throw InputError(fmt::format("band {} has a {} that cannot unpack it", band + 1, role));
  }
  image.packings.resize(bands);
  (role == "scale" ? image.packings[band].scale : image.packings[band].offset) = number;
}

}  // namespace

void read_gdal_notes(const TiffHandle& tiff, ImageFile& image) {
  // The pixel scale, the tie points, the transformation, and the three tags of the CRS.
  for (const std::uint32_t tag : {33550, 33922, 34264, 34735, 34736, 34737}) {
    if (const TiffTag found = tiff.tag(tag); !found.bytes.empty())
      image.notes.place.push_back(found);
  }
  const std::string no_data = tiff.text(TIFFTAG_GDAL_NODATA);
  if (!no_data.empty()) image.no_data = gdal_number(no_data);
  const std::string metadata = tiff.text(TIFFTAG_GDAL_METADATA);
  image.map = !image.notes.place.empty() || !no_data.empty() || !metadata.empty();
  const std::size_t bands = tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  for (std::size_t at = 0; (at = metadata.find("<Item ", at)) != std::string::npos; ++at) {
    read_gdal_item(std::string_view(metadata).substr(at, metadata.find("</", at) - at), bands,
                   image);
  }
}

std::vector<Axis> stack_axes(const std::string& description, std::size_t pages) {
  const bool imagej = description.starts_with("ImageJ");
  // Past 4 GB, ImageJ gives only its first frame a page.
  if (const std::size_t stated = count_after(description, "\nimages=");
      imagej && pages == 1 && stated > 1) {
    throw InputError(fmt::format("it has one page for {} frames; save it as BigTIFF", stated));
  }
  const auto size = [&](std::string_view in_imagej, std::string_view in_ome) {
    return count_after(description, imagej ? in_imagej : in_ome);
  };
  const Axis time{.size = size("\nframes=", " SizeT=\""), .name = "time", .ordered = true};
  const Axis depth{.size = size("\nslices=", " SizeZ=\""), .name = "slice"};
  const Axis channel{.size = size("\nchannels=", " SizeC=\""), .name = "channel", .ordered = false};
  std::vector<Axis> axes;
  for (const char letter : imagej ? "CZT" : text_after(description, " DimensionOrder=\"XY")) {
    const Axis& axis = letter == 'T' ? time : letter == 'Z' ? depth : channel;
    if (axis.size > 1) axes.insert(axes.begin(), axis);
  }
  if (axes.size() < 2 || cell_count(shape_of(axes)) != pages) axes.clear();
  return axes;
}

}  // namespace tenfill::io
