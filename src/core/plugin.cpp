#include "core/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>

#include "tenfill/error.hpp"

namespace tenfill {

void* plugin_function(const char* file, const char* function, int flags, std::string_view advice) {
  namespace fs = std::filesystem;
  Dl_info symbol{};
  link_map* own = nullptr;
  dladdr1(reinterpret_cast<void*>(&plugin_function), &symbol, reinterpret_cast<void**>(&own),
          RTLD_DL_LINKMAP);
  // The program itself has no name there.
  const fs::path folder =
      fs::canonical(*own->l_name != 0 ? own->l_name : "/proc/self/exe").parent_path();
  for (const fs::path& path :
       {folder / file, folder / "tenfill" / file, folder / "../lib/tenfill" / file}) {
    if (!fs::exists(path)) continue;
    void* plugin = dlopen(path.c_str(), flags);
    void* found = plugin != nullptr ? dlsym(plugin, function) : nullptr;
    if (found == nullptr) throw InputError(fmt::format("{} ({})", advice, dlerror()));
    return found;
  }
  return nullptr;
}

}  // namespace tenfill
