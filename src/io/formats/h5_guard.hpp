#pragma once

#include <cstddef>
#include <functional>
#include <mutex>

#include "io/bytes.hpp"

namespace tenfill::io {

/// To be held during any call into HDF5, NetCDF-C or matio, none of which is thread-safe.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_libraries();

/// Runs `job` in a child process, since HDF5 crashes or spins on some damaged files. That becomes
/// an InputError, as does a job that takes a few seconds of processor time more than `seconds`.
/// What the job throws is thrown here; what it changes in memory is lost.
void run_guarded(double seconds, const std::function<void()>& job);

/// Starts a guarded job's time anew. Does nothing outside one.
void note_progress();

/// Ample time for the slowest filter to pack or unpack so many bytes.
[[nodiscard]] inline double seconds_for(std::size_t bytes) {
  return static_cast<double>(bytes) / 1e6;
}

/// What a guarded job puts into `size` zeroed bytes.
[[nodiscard]] Bytes read_guarded(std::size_t size, const std::function<void(char*)>& job);

/// What `job` returns here, once it has been seen to end well under guard.
template <class Job>
[[nodiscard]] auto after_trial(double seconds, const Job& job) {
  run_guarded(seconds, [&] { (void)job(); });
  return job();
}

}  // namespace tenfill::io
