#pragma once

#include <memory>

#include "tenfill/cluster.hpp"

namespace tenfill::cli {

/// The processes that a launcher such as mpirun started together. This base class is one process.
class Job : public Cluster {
 public:
  /// What this process has been sent so far.
  [[nodiscard]] virtual std::size_t bytes_received() const { return 0; }

  /// Ends this process's part in good order. If one exits without that, the launcher ends them all.
  virtual void leave() {}
};

/// The job that this process was started in. Throws InputError under a launcher that MPI cannot
/// join, since each process would then do all the work and write the same file.
[[nodiscard]] std::unique_ptr<Job> join_job();

}  // namespace tenfill::cli

/// The plug-in's one function. The caller owns the result.
extern "C" tenfill::cli::Job* tenfill_join_mpi();
