#pragma once

#include <cstddef>
#include <functional>
#include <vector>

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

/// So many cells are worth a task, for a loop that does little with each.
inline constexpr std::size_t kBlockCells = std::size_t{1} << 15;

/// Runs use(first, end) on the blocks of 0 … count − 1, on all threads.
void run_blocks(std::size_t count, std::size_t block,
                const std::function<void(std::size_t first, std::size_t end)>& use);

/// What use(first, end) gives for each block. The threads have no say in where blocks are cut.
template <class Use>
[[nodiscard]] auto map_blocks(std::size_t count, std::size_t block, Use use) {
  std::vector<decltype(use(count, count))> results((count + block - 1) / block);
  run_blocks(count, block,
             [&](std::size_t first, std::size_t end) { results[first / block] = use(first, end); });
  return results;
}

}  // namespace tenfill
