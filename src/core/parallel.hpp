#pragma once

#include <cstddef>
#include <functional>

namespace tenfill {

/// Sets the calling thread's number of OpenMP threads while it lives. 0 keeps the number in force,
/// which at first is that of the usable cores, within a container's quota of processor time.
class ThreadScope {
 public:
  explicit ThreadScope(int threads);
  ~ThreadScope();
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

 private:
  int before_;
  bool chosen_before_;
};

/// The threads that a parallel loop started here would get: 1 inside another one.
[[nodiscard]] int usable_threads();

/// Runs task(0) … task(count − 1), dealt to the threads in that order. Parallel loops within a task
/// then use one thread. An exception ends the run and is thrown again here.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace tenfill
