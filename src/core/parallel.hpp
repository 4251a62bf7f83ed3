#pragma once

#include <cstddef>
#include <functional>

namespace tenfill {

/// Sets the calling thread's number of threads while it lives. 0 keeps the number in force, which
/// at first is that of the usable cores, within a container's quota of processor time. Past the
/// number of cores, work is only cut finer.
class ThreadScope {
 public:
  explicit ThreadScope(int threads);
  ~ThreadScope();
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

 private:
  int openmp_before_;
  int chosen_before_;
};

/// The threads to cut work for, where the cuts can change the result: 1 within a task.
[[nodiscard]] int usable_threads();

/// The threads that run_tasks would get here and now: within a task, its own and the idle ones.
/// That varies from run to run, so it is only for cuts that change no bit of the result.
[[nodiscard]] std::size_t free_threads();

/// Runs task(0) … task(count − 1), dealt to the threads in that order. Within a task, it takes on
/// the threads that have run out of work. An exception ends the run and is thrown again here.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace tenfill
