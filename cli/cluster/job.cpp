#include "cli/cluster/job.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "core/plugin.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

/// What a launcher's variables say of the job. PMIx gives the rank alone.
struct Launch {
  Launch() {
    // Open MPI; MPICH and others that speak PMI; MVAPICH; srun.
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                             "SLURM_STEP_NUM_TASKS", "PMIX_RANK"}) {
      const char* value = std::getenv(name);
      if (value == nullptr) continue;
      const bool rank = std::string_view(name) == "PMIX_RANK";
      variable = name;
      least_size = std::strtoul(value, nullptr, 10) + (rank ? 1 : 0);
      alone = !rank && least_size <= 1;
      return;
    }
  }

  std::string variable;
  std::size_t least_size = 1;
  bool alone = true;
};

std::unique_ptr<Job> join_by_mpi() {
  // Open MPI's own plug-ins need its symbols to be global.
  void* join = plugin_function("libtenfill_mpi.so", "tenfill_join_mpi", RTLD_NOW | RTLD_GLOBAL,
                               "MPI cannot be loaded");
  if (join != nullptr)
    return std::unique_ptr<Job>(reinterpret_cast<decltype(&tenfill_join_mpi)>(join)());
  throw InputError(
      "this tenfill was built without MPI, so it cannot share a fit; run it without a launcher, or "
      "install libopenmpi-dev and build it again");
}

}  // namespace

std::unique_ptr<Job> join_job() {
  const Launch launch;
  if (launch.alone) return std::make_unique<Job>();
  auto job = join_by_mpi();
  if (job->size() >= launch.least_size) return job;
  job->leave();
  throw InputError(fmt::format(
      "{0} says that several processes were started, but MPI finds {1}; use the launcher of the "
      "MPI that tenfill was built with (srun needs --mpi=pmix), or unset {0} to fit alone",
      launch.variable, job->size()));
}

}  // namespace tenfill::cli
