#include "io/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "tenfill/error.hpp"

namespace tenfill::io {

void* plugin_function(const char* file, const char* function, int flags, std::string_view advice) {
  namespace fs = std::filesystem;
  const fs::path program = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& path : {program / file, program / "../lib/tenfill" / file}) {
    if (!fs::exists(path)) continue;
    void* plugin = dlopen(path.c_str(), flags);
    void* found = plugin != nullptr ? dlsym(plugin, function) : nullptr;
    if (found == nullptr) throw InputError(fmt::format("{} ({})", advice, dlerror()));
    return found;
  }
  return nullptr;
}

}  // namespace tenfill::io
