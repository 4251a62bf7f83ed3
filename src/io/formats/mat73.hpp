#pragma once

#include "io/format.hpp"

namespace tenfill::io {

/// A MAT-file of version 7.3, which is HDF5 with the axes of each array in reverse.
[[nodiscard]] std::unique_ptr<Dataset> read_mat73(const Path& path, Bytes original,
                                                  ReadOptions options);

}  // namespace tenfill::io
