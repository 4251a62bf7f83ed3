#include "core/parallel.hpp"

#include <omp.h>

#include <atomic>
#include <exception>

namespace tenfill {

ThreadScope::ThreadScope(int threads) : before_(omp_get_max_threads()) {
  if (threads > 0) omp_set_num_threads(threads);
}

ThreadScope::~ThreadScope() { omp_set_num_threads(before_); }

int usable_threads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count < 2 || usable_threads() == 1) {
    for (std::size_t k = 0; k < count; ++k) task(k);
    return;
  }
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic, 1)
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
