#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <limits>
#include <utility>

#include "core/control_group.hpp"

namespace tenfill {
namespace {

/// What a ThreadScope has set for this thread, or 0.
thread_local int chosen_threads = 0;
/// Within a task: how many threads of the team wait at its end, where they take OpenMP's tasks.
thread_local std::atomic<int>* idle_in_team = nullptr;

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
  return chosen_threads > 0 ? chosen_threads : std::min(omp_get_max_threads(), threads_in_quota());
}

int within_cores(int threads) {
  static const int cores = omp_get_num_procs();
  return std::min(threads, cores);
}

/// The tasks of one call of run_tasks.
class TaskBatch {
 public:
  TaskBatch(std::size_t count, const std::function<void(std::size_t)>& task)
      : count_(count), task_(task) {}

  void run_on_new_team(int threads) {
    std::atomic<int> idle = 0;
#pragma omp parallel num_threads(threads)
    {
      // Each starts on the task of its own number, so that loop after loop finds its data in cache.
      const auto size = static_cast<std::size_t>(omp_get_num_threads());
      const auto first = static_cast<std::size_t>(omp_get_thread_num());
      help(&idle, [&] {
        for (std::size_t k = first; k < count_; k = size + next_++) run(k);
      });
    }
  }

  void run_in_task() {
    std::atomic<int>* idle = idle_in_team;
    std::size_t helpers = 0;
    for (std::size_t k = next_++; k < count_; k = next_++) {
      for (; k + helpers + 1 < count_ && claim(*idle); ++helpers) {
#pragma omp task firstprivate(idle)
        help(idle, [this] {
          for (std::size_t other = next_++; other < count_; other = next_++) run(other);
        });
      }
      run(k);
    }
    if (helpers > 0) {
#pragma omp taskwait
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static bool claim(std::atomic<int>& idle) {
    int seen = idle.load(std::memory_order_relaxed);
    return seen > 0 && idle.compare_exchange_strong(seen, seen - 1);
  }

  template <class Work>
  static void help(std::atomic<int>* idle, const Work& work) {
    std::atomic<int>* before = std::exchange(idle_in_team, idle);
    work();
    idle_in_team = before;
    ++*idle;
  }

  void run(std::size_t k) {
    if (failed_) return;
    try {
      const ThreadScope alone(1);
      task_(k);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

ThreadScope::ThreadScope(int threads)
    : openmp_before_(omp_get_max_threads()), chosen_before_(chosen_threads) {
  chosen_threads = threads > 0 ? threads : threads_in_force();
  omp_set_num_threads(within_cores(chosen_threads));
}

ThreadScope::~ThreadScope() {
  omp_set_num_threads(openmp_before_);
  chosen_threads = chosen_before_;
}

int usable_threads() {
  return idle_in_team != nullptr || omp_in_parallel() != 0 ? 1 : threads_in_force();
}

std::size_t free_threads() {
  return idle_in_team != nullptr ? 1 + idle_in_team->load(std::memory_order_relaxed)
                                 : within_cores(usable_threads());
}

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count < 2 || (idle_in_team == nullptr && usable_threads() == 1)) {
    for (std::size_t k = 0; k < count; ++k) task(k);
    return;
  }
  TaskBatch batch(count, task);
  idle_in_team != nullptr ? batch.run_in_task()
                          : batch.run_on_new_team(within_cores(usable_threads()));
  batch.rethrow();
}

void run_blocks(std::size_t count, std::size_t block,
                const std::function<void(std::size_t, std::size_t)>& use) {
  if (count <= block) return count > 0 ? use(0, count) : void();
  // A task has many blocks in a row: threads that first touch one huge page would each clear one.
  constexpr std::size_t kTasksForEach = 4;
  const std::size_t blocks = (count + block - 1) / block;
  const std::size_t tasks =
      std::min(blocks, kTasksForEach * std::max<std::size_t>(free_threads(), 2));
  run_tasks(tasks, [&](std::size_t task) {
    for (std::size_t k = blocks * task / tasks; k < blocks * (task + 1) / tasks; ++k)
      use(k * block, std::min(count, (k + 1) * block));
  });
}

}  // namespace tenfill
