#pragma once

#include <filesystem>

#include "table/frame.hpp"
#include "tenfill/files.hpp"

namespace tenfill::io {

/// A text table or a workbook's first sheet. Of the options, only the encoding counts.
[[nodiscard]] table::Frame read_side_table(const std::filesystem::path& path,
                                           const ReadOptions& options);

}  // namespace tenfill::io
