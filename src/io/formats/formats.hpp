#pragma once

#include "io/format.hpp"

namespace tenfill::io {

/// The array and image formats, each in the file of its name.
[[nodiscard]] Format npy_format();

}  // namespace tenfill::io
