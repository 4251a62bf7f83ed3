#pragma once

#include <string>

#include "io/formats/netcdf_file.hpp"

namespace tenfill::io {

/// Whether copy_lengthened can keep all of the file: it has no groups and no types of its own, and
/// an unlimited dimension only comes first.
[[nodiscard]] bool can_copy(const NetcdfFile& file);

/// Writes the file anew with a fixed dimension so many steps longer. The new cells are unwritten.
void copy_lengthened(const NetcdfFile& file, const std::string& dimension, std::size_t steps,
                     const Path& path);

}  // namespace tenfill::io
