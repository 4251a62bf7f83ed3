#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <limits>

#include "core/control_group.hpp"

namespace tenfill {
namespace {

/// Whether a ThreadScope has settled this thread's number.
thread_local bool threads_chosen = false;

/// OpenMP counts the cores that the process may run on, but not the time that it is given on them.
int threads_in_quota() {
  static const int threads = [] {
    const double cores =
        std::getenv("OMP_NUM_THREADS") != nullptr ? HUGE_VAL : ControlGroups().cores();
    return static_cast<int>(std::min<double>(std::ceil(cores), std::numeric_limits<int>::max()));
  }();
  return threads;
}

int threads_in_force() {
  return threads_chosen ? omp_get_max_threads()
                        : std::min(omp_get_max_threads(), threads_in_quota());
}

}  // namespace

ThreadScope::ThreadScope(int threads)
    : before_(omp_get_max_threads()), chosen_before_(threads_chosen) {
  omp_set_num_threads(threads > 0 ? threads : threads_in_force());
  threads_chosen = true;
}

ThreadScope::~ThreadScope() {
  omp_set_num_threads(before_);
  threads_chosen = chosen_before_;
}

int usable_threads() { return omp_in_parallel() != 0 ? 1 : threads_in_force(); }

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count < 2 || usable_threads() == 1) {
    for (std::size_t k = 0; k < count; ++k) task(k);
    return;
  }
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic, 1) num_threads(usable_threads())
  for (std::size_t k = 0; k < count; ++k) {
    if (failed) continue;
    try {
      const ThreadScope alone(1);
      task(k);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tenfill
