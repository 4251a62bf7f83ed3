#include "io/image/palette.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>

namespace tenfill::io {
namespace {

/// An index past the palette is black, as viewers show it.
Colour colour_at(const Palette& palette, char index) {
  const auto at = static_cast<std::uint8_t>(index);
  return at < palette.size() ? palette[at] : Colour{0, 0, 0, UINT8_MAX};
}

std::size_t nearest_entry(const Palette& palette, const char* pixel) {
  const auto distance = [&](const Colour& entry) {
    int sum = entry[3] == 0 ? INT_MAX / 2 : 0;
    for (std::size_t band = 0; band < 3; ++band) {
      const int apart = entry.at(band) - static_cast<std::uint8_t>(pixel[band]);
      sum += apart * apart;
    }
    return sum + UINT8_MAX - entry[3];
  };
  return std::ranges::min_element(palette, {}, distance) - palette.begin();
}

}  // namespace

bool is_grey_ramp(const Palette& palette) {
  const auto grey = [](const Colour& entry) {
    return entry[0] == entry[1] && entry[0] == entry[2];
  };
  const auto level = [](const Colour& entry) { return entry[0]; };
  return std::ranges::all_of(palette, grey) &&
         (std::ranges::is_sorted(palette, std::less(), level) ||
          std::ranges::is_sorted(palette, std::greater(), level));
}

Raster in_colours(const Raster& indexed) {
  const Palette& palette = indexed.palette;
  Raster colours{indexed.rows, indexed.columns, 3};
  colours.alpha =
      std::ranges::any_of(palette, [](const Colour& one) { return one[3] < UINT8_MAX; });
  colours.shown = indexed.shown;
  char* into = colours.allocate();
  for (std::size_t at = 0; at < indexed.samples.view.size(); at += indexed.pixel_size()) {
    const Colour colour = colour_at(palette, indexed.samples.view[at]);
    std::memcpy(into, colour.data(), colours.pixel_size());
    into += colours.pixel_size();
  }
  return colours;
}

Raster in_palette(const Raster& indexed, const Raster& colours) {
  std::string indices(indexed.samples.view);
  for (std::size_t at = 0; at < indices.size(); ++at) {
    const char* pixel = &colours.samples.view[at * colours.pixel_size()];
    const Colour before = colour_at(indexed.palette, indices[at]);
    if (std::memcmp(before.data(), pixel, colours.pixel_size()) == 0) continue;
    indices[at] = static_cast<char>(nearest_entry(indexed.palette, pixel));
  }
  Raster after = indexed;
  after.samples = Bytes::own(std::move(indices));
  after.shown = colours.shown;
  return after;
}

void BitRows::unpack(const char* row, char* numbers) const {
  std::uint64_t held = 0;
  for (std::size_t at = 0, count = 0; at < samples; ++at) {
    for (; count < bits; count += 8) held = held << 8 | static_cast<std::uint8_t>(*row++);
    count -= bits;
    const std::uint64_t number = (held >> count) & ((std::uint64_t{1} << bits) - 1);
    std::memcpy(numbers + at * size, &number, size);
  }
}

void BitRows::pack(const char* numbers, char* row) const {
  std::uint64_t held = 0;
  std::size_t count = 0;
  for (std::size_t at = 0; at < samples; ++at) {
    std::uint64_t number = 0;
    std::memcpy(&number, numbers + at * size, size);
    held = held << bits | std::min(number, (std::uint64_t{1} << bits) - 1);
    for (count += bits; count >= 8; count -= 8) *row++ = static_cast<char>(held >> (count - 8));
  }
  if (count > 0) *row = static_cast<char>(held << (8 - count));
}

}  // namespace tenfill::io
