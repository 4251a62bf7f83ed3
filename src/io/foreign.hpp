#pragma once

#include <filesystem>

namespace tenfill::io {

/// For a file that is about to be read as text. Throws InputError where its first bytes or its
/// extension show another format, naming that format and the way out.
void refuse_foreign(const std::filesystem::path& path);

}  // namespace tenfill::io
