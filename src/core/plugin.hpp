#pragma once

#include <string_view>

namespace tenfill {

/// A function of one of tenfill's optional parts, which lie beside the program or the library that
/// holds this code, or in lib/tenfill. Null where that file is absent. Throws InputError, with
/// `advice`, where it is there but cannot be loaded. `flags` are dlopen's.
[[nodiscard]] void* plugin_function(const char* file, const char* function, int flags,
                                    std::string_view advice);

}  // namespace tenfill
