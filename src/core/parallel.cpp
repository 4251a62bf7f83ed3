#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "core/control_group.hpp"
#include "core/team.hpp"

namespace tenfill {
namespace {

/// What a ThreadScope has set for this thread, or 0.
thread_local int chosen_threads = 0;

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
  return Team::current() != nullptr || omp_in_parallel() != 0 ? 1 : threads_in_force();
}

std::size_t free_threads() {
  const Team* team = Team::current();
  return team != nullptr ? 1 + team->idle() : within_cores(usable_threads());
}

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::size_t first = 0;
  while (first < count && (first + 1 == count || free_threads() == 1)) task(first++);
  if (first == count) return;
  if (Team* team = Team::current()) return team->run(first, count, task);
  Team& own = Team::own();
  own.resize(free_threads());
  own.run(first, count, task);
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
