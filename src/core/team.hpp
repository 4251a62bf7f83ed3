#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace tenfill {

/// The threads that help one calling thread. Any task may post a batch of its own, and whoever is
/// idle joins in. Nobody waits for a thread that has not taken a task, so a helper that sleeps or
/// has no core delays nothing.
class Team {
 public:
  Team() = default;
  ~Team() { resize(1); }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// With the calling thread. Only while no batch runs.
  void resize(std::size_t threads);

  /// Runs task(first) … task(end − 1), and throws again what one of them threw.
  void run(std::size_t first, std::size_t end, const std::function<void(std::size_t)>& task);

  [[nodiscard]] std::size_t idle() const { return idle_.load(std::memory_order_relaxed); }

  /// The team whose task the calling thread is in, or null.
  [[nodiscard]] static Team* current();
  /// The calling thread's, which ends with it. In a forked process that is a new one.
  [[nodiscard]] static Team& own();

 private:
  /// A bit for each batch.
  using Batches = std::uint64_t;

  struct alignas(64) Batch {
    const std::function<void(std::size_t)>* task = nullptr;
    std::size_t end = 0;
    /// Itself, and those whose tasks it serves.
    std::atomic<Batches> lineage = 0;
    std::atomic<std::size_t> next = 0;
    /// Which of the first tasks have been taken, since a thread may take one out of turn.
    std::atomic<std::uint64_t> taken = 0;
    std::atomic<int> visitors = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
  };

  void work_on(std::size_t place);
  /// Helps with the batches that descend from all of `within`, until `done`.
  template <class Done>
  void help(Batches within, const Done& done);
  void wake();

  std::array<Batch, 64> batches_;
  alignas(64) std::atomic<Batches> in_use_ = 0;
  /// Those with tasks left.
  alignas(64) std::atomic<Batches> open_ = 0;
  std::atomic<bool> ending_ = false;
  alignas(64) std::atomic<std::size_t> idle_ = 0;
  alignas(64) std::atomic<int> sleepers_ = 0;
  std::atomic<int> alarms_ = 0;
  std::vector<std::thread> helpers_;
};

}  // namespace tenfill
