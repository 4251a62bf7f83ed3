#pragma once

#include <cstddef>

#include "io/image/raster.hpp"

namespace tenfill::io {

/// Whether the entries are greys that only rise or only fall, so that an index is a brightness.
[[nodiscard]] bool is_grey_ramp(const Palette& palette);

/// An image of byte indices in its colours, with their opacity if any has some.
[[nodiscard]] Raster in_colours(const Raster& indexed);

/// The indices again, once colours have changed: a changed pixel gets the nearest opaque entry.
[[nodiscard]] Raster in_palette(const Raster& indexed, const Raster& colours);

/// Moves samples of so many bits, the highest first and each row from a new byte, to and from
/// unsigned numbers of `size` bytes. A number that is too large becomes the largest that fits.
struct BitRows {
  std::size_t bits = 0;
  std::size_t size = 1;
  /// In each row.
  std::size_t samples = 0;

  [[nodiscard]] std::size_t packed_size() const { return (samples * bits + 7) / 8; }
  void unpack(const char* row, char* numbers) const;
  void pack(const char* numbers, char* row) const;
};

}  // namespace tenfill::io
