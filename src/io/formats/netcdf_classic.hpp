#pragma once

#include <string_view>

namespace tenfill::io {

/// Throws InputError unless a NetCDF-3 file (CDF-1, 2 or 5) holds all that its header promises.
/// NetCDF-C does not look, and reads zeros past the end.
void require_whole_classic(std::string_view file);

}  // namespace tenfill::io
