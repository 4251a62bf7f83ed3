#include "core/parallel.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/random.hpp"
#include "kernels/matrix.hpp"

namespace tenfill {
namespace {

template <class Condition>
bool comes_true(Condition condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!condition() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  return condition();
}

TEST(Parallel, EveryNestedTaskRunsOnce) {
  for (const int threads : {1, 2, 7, 64}) {
    const ThreadScope scope(threads);
    std::vector<std::atomic<int>> runs(1000);
    run_tasks(10, [&](std::size_t a) {
      run_tasks(10, [&](std::size_t b) {
        EXPECT_EQ(usable_threads(), 1);
        run_tasks(10, [&](std::size_t c) { ++runs[100 * a + 10 * b + c]; });
      });
    });
    for (const auto& count : runs) ASSERT_EQ(count, 1);
    EXPECT_EQ(usable_threads(), threads);
  }
}

TEST(Parallel, NoMoreThreadsRunThanWereAskedForOrThereAreCores) {
  for (const int threads : {1, 64}) {
    const ThreadScope scope(threads);
    std::mutex lock;
    std::set<std::thread::id> seen;
    run_tasks(64, [&](std::size_t) {
      run_tasks(4, [&](std::size_t) {
        const std::scoped_lock held(lock);
        seen.insert(std::this_thread::get_id());
      });
    });
    EXPECT_LE(std::ssize(seen), std::min(threads, omp_get_num_procs()));
  }
}

TEST(Parallel, ATaskTakesOnIdleThreadsAndGetsTheirExceptions) {
  if (omp_get_num_procs() < 2) GTEST_SKIP() << "there is one core";
  const ThreadScope scope(2);
  std::atomic<int> started = 0;
  const auto meet_and_fail = [&](std::size_t k) {
    ++started;
    EXPECT_TRUE(comes_true([&] { return started == 2; }));
    if (k == 1) throw std::range_error("inner");
  };
  // The other thread is also idle before its own task, but then only for a moment.
  std::atomic<bool> other_ran = false;
  const auto outer = [&](std::size_t k) {
    if (k == 1) other_ran = true;
    if (k == 0 && comes_true([&] { return other_ran && free_threads() == 2; }))
      run_tasks(2, meet_and_fail);
  };
  EXPECT_THROW(run_tasks(2, outer), std::range_error);
}

TEST(Parallel, AForkedChildGetsHelpersOfItsOwn) {
  if (omp_get_num_procs() < 2) GTEST_SKIP() << "there is one core";
  const ThreadScope scope(2);
  const auto two_meet = [] {
    std::atomic<int> started = 0;
    std::atomic<int> met = 0;
    run_tasks(2, [&](std::size_t) {
      ++started;
      met += comes_true([&] { return started == 2; }) ? 1 : 0;
    });
    return met == 2;
  };
  ASSERT_TRUE(two_meet());
  EXPECT_EXIT(std::_Exit(two_meet() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Parallel, AProductHasTheSameBitsWhoeverHelps) {
  constexpr std::size_t kRows = 301;
  constexpr std::size_t kDepth = 333;
  std::vector<float> a(kRows * kDepth);
  Random(1).normals(a);
  const auto product = [&](std::size_t columns, int threads) {
    const ThreadScope scope(threads);
    std::vector<float> c(kRows * columns);
    multiply<float>({a.data(), kRows, kDepth}, Transpose::no, {a.data(), kDepth, columns},
                    Transpose::no, {c.data(), kRows, columns});
    return c;
  };
  for (const std::size_t columns : {13, 300}) EXPECT_EQ(product(columns, 1), product(columns, 2));
}

}  // namespace
}  // namespace tenfill
