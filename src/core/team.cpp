#include "core/team.hpp"

#include <pthread.h>
#include <strings.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <utility>

namespace tenfill {
namespace {

/// Where the calling thread stands.
struct Seat {
  Team* team = nullptr;
  std::uint64_t lineage = 0;
};
thread_local Seat seat;
thread_local std::size_t number_in_team = 0;

constexpr std::uint64_t bit_at(std::size_t place) { return std::uint64_t{1} << place; }

/// How long a thread looks for work before it sleeps. Waking it takes longer than many a loop.
std::chrono::microseconds patience() {
  static const char* const policy = std::getenv("OMP_WAIT_POLICY");
  static const bool passive = policy != nullptr && strcasecmp(policy, "passive") == 0;
  return std::chrono::microseconds(passive ? 0 : 2000);
}

}  // namespace

Team* Team::current() { return seat.team; }

Team& Team::own() {
  thread_local std::unique_ptr<Team> team;
  // A child has none of the helpers, so it could neither wait for them nor end them.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    (void)team.release();
    seat = {};
  });
  if (!team) team = std::make_unique<Team>();
  return *team;
}

void Team::wake() {
  if (sleepers_ == 0) return;
  ++alarms_;
  alarms_.notify_all();
}

void Team::work_on(std::size_t place) {
  Batch& batch = batches_[place];
  const Seat before = std::exchange(seat, {this, batch.lineage});
  const auto attempt = [&](std::size_t k) {
    if (k < 64 && (batch.taken.fetch_or(bit_at(k)) & bit_at(k)) != 0) return;
    try {
      if (!batch.failed) (*batch.task)(k);
    } catch (...) {
      if (!batch.failed.exchange(true)) batch.failure = std::current_exception();
    }
  };
  // Each starts on the task of its own number, so that loop after loop finds its data in cache.
  if (seat.lineage == bit_at(place) && number_in_team < std::min<std::size_t>(batch.end, 64))
    attempt(number_in_team);
  for (std::size_t k = 0; k + 1 < batch.end;) {
    k = batch.next++;
    if (k + 1 == batch.end) open_ &= ~bit_at(place);
    if (k < batch.end) attempt(k);
  }
  seat = before;
}

template <class Done>
void Team::help(Batches within, const Done& done) {
  const auto is_due = [&](std::size_t place) {
    return (open_ & bit_at(place)) != 0 && (batches_[place].lineage & within) == within;
  };
  const auto first_due = [&] {
    Batches left = open_;
    while (left != 0 && !is_due(std::countr_zero(left))) left &= left - 1;
    return static_cast<std::size_t>(std::countr_zero(left));
  };
  ++idle_;
  for (auto since = std::chrono::steady_clock::now(); !done();) {
    if (const std::size_t place = first_due(); place < batches_.size()) {
      // A batch stays as it is while it has a visitor, but may have been replaced just before.
      ++batches_[place].visitors;
      if (is_due(place)) {
        --idle_;
        work_on(place);
        ++idle_;
      }
      if (--batches_[place].visitors == 0) wake();
      since = std::chrono::steady_clock::now();
    } else if (const auto waited = std::chrono::steady_clock::now() - since; waited >= patience()) {
      const int alarms = alarms_;
      ++sleepers_;
      if (!done() && first_due() == batches_.size()) alarms_.wait(alarms);
      --sleepers_;
      since = std::chrono::steady_clock::now();
    } else if (waited > patience() / 100) {
      std::this_thread::yield();
    }
  }
  --idle_;
}

void Team::resize(std::size_t threads) {
  if (helpers_.size() + 1 > threads) {
    ending_ = true;
    wake();
    for (std::thread& helper : std::exchange(helpers_, {})) helper.join();
    ending_ = false;
  }
  while (helpers_.size() + 1 < threads) {
    helpers_.emplace_back([this, number = helpers_.size() + 1] {
      number_in_team = number;
      help(0, [this] { return ending_.load(); });
    });
  }
}

void Team::run(std::size_t first, std::size_t end, const std::function<void(std::size_t)>& task) {
  Batches used = in_use_;
  while (~used != 0 && !in_use_.compare_exchange_weak(used, used | (used + 1))) {
  }
  if (~used == 0) {
    for (std::size_t k = first; k < end; ++k) task(k);
    return;
  }
  const auto place = static_cast<std::size_t>(std::countr_one(used));
  Batch& batch = batches_[place];
  batch.task = &task;
  batch.end = end;
  batch.lineage.store(seat.lineage | bit_at(place), std::memory_order_relaxed);
  batch.next.store(first, std::memory_order_relaxed);
  batch.taken.store(0, std::memory_order_relaxed);
  batch.failed.store(false, std::memory_order_relaxed);
  open_ |= bit_at(place);
  wake();
  work_on(place);
  open_ &= ~bit_at(place);
  // Another batch's task might outlast this batch by far, or need the thread's scratch memory.
  if (batch.visitors > 0) help(bit_at(place), [&] { return batch.visitors == 0; });
  const std::exception_ptr failure = std::exchange(batch.failure, nullptr);
  in_use_ &= ~bit_at(place);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tenfill
