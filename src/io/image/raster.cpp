#include "io/image/raster.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace tenfill::io {

char* Raster::allocate() {
  const StoredArray whole{type, {rows, columns, bands + (alpha ? 1 : 0)}};
  whole.require_room();
  // calloc touches no page, so a header that promises more than its file holds costs no time.
  const std::shared_ptr<void> memory(std::calloc(whole.size(), 1), &std::free);
  if (!memory) throw std::bad_alloc();
  samples = {{static_cast<const char*>(memory.get()), whole.size()}, memory};
  return static_cast<char*>(memory.get());
}

std::string Raster::layout() const {
  return fmt::format("{} x {} x {} of {}", rows, columns, bands, type.name());
}

}  // namespace tenfill::io
