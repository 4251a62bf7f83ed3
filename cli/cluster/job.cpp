#include "cli/cluster/job.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

/// Open MPI sets the first; MPICH and launchers that speak PMI set the second.
bool launched_with_others() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* size = std::getenv(name);
    if (size != nullptr) return std::atoi(size) > 1;
  }
  return false;
}

}  // namespace

std::unique_ptr<Job> join_job() {
  if (!launched_with_others()) return std::make_unique<Job>();
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& path :
       {folder / "libtenfill_mpi.so", folder / "../lib/tenfill/libtenfill_mpi.so"}) {
    if (!std::filesystem::exists(path)) continue;
    // Open MPI's own plug-ins need its symbols to be global.
    void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* join = plugin != nullptr ? dlsym(plugin, "tenfill_join_mpi") : nullptr;
    if (join == nullptr) throw InputError(std::string("MPI cannot be loaded: ") + dlerror());
    return std::unique_ptr<Job>(reinterpret_cast<decltype(&tenfill_join_mpi)>(join)());
  }
  throw InputError(
      "this tenfill was built without MPI, so it cannot share a fit; run it without mpirun, or "
      "install libopenmpi-dev and build it again");
}

}  // namespace tenfill::cli
