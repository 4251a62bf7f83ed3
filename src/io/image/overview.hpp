#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/image/raster.hpp"

namespace tenfill::io {

/// What a fill did to an image, for the smaller copies that a file keeps of it.
class FilledPixels {
 public:
  FilledPixels(const Raster& before, Raster after, std::optional<long double> no_data);

  [[nodiscard]] bool any() const;

  /// A smaller copy, with each pixel that covers a filled one made anew: the mean of floats, and
  /// the middle one of integers, which may be classes.
  [[nodiscard]] Raster refreshed(const Raster& overview) const;

  /// The same for a mask of any size: such a pixel is shown.
  [[nodiscard]] Raster unmasked(const Raster& mask) const;

 private:
  /// Calls `use` with each pixel of `small` that covers a filled one, and all that it covers.
  template <class Use>
  void for_each_stale(const Raster& small, Use use) const;

  Raster after_;
  Coding coding_;
  std::vector<std::uint8_t> changed_;
};

}  // namespace tenfill::io
