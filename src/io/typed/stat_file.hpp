#pragma once

#include "io/typed/typed_file.hpp"

namespace tenfill::io {

/// A file of Stata, SPSS or SAS, by its extension. `encoding` overrules the file's own.
[[nodiscard]] std::unique_ptr<TypedFile> open_stat_file(const Path& path,
                                                        const std::string& encoding);

}  // namespace tenfill::io
