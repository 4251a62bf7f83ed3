#pragma once

#include "io/array/choose.hpp"

namespace tenfill::io {

/// Whether the bytes start as a MAT-file of version 4, which instruments and simulators still
/// write. It has no signature, only a row of matrices with a header each.
[[nodiscard]] bool is_mat4(std::string_view file);

/// With their bytes. Throws InputError where they do not fit the file.
[[nodiscard]] std::vector<Offer> mat4_matrices(Bytes file);

}  // namespace tenfill::io
