#pragma once

#include <memory>

#include "io/bytes.hpp"
#include "io/table/sheet/sheet.hpp"
#include "tenfill/files.hpp"

namespace tenfill::table {

/// A text file as a sheet, whose separator is yet to be set. `extension` is its own, and
/// `encoding` an iconv name or empty for UTF-8.
[[nodiscard]] std::shared_ptr<Sheet> text_sheet(io::Bytes bytes, std::string extension,
                                                const std::string& encoding);

/// A text file as a sheet, with the separator that it shows.
[[nodiscard]] std::shared_ptr<Sheet> delimited_sheet(io::Bytes bytes, const std::string& extension,
                                                     const ReadOptions& options);

/// Whether text must be quoted to stay one field.
[[nodiscard]] bool needs_quotes(std::string_view text, char separator);

}  // namespace tenfill::table
