#include <atomic>
#include <chrono>
#include <future>
#include <mutex>

#include "bindings.hpp"
#include "core/parallel.hpp"

namespace tenfill::python {
namespace {

/// Carries progress one way and cancellation the other, between two threads.
class Relay : public Monitor {
 public:
  [[nodiscard]] bool cancelled() const override { return cancelled_; }
  void cancel() { cancelled_ = true; }

  void progress(std::string_view stage, double done) override {
    const std::lock_guard lock(mutex_);
    latest_ = {std::string(stage), done};
  }

  [[nodiscard]] std::pair<std::string, double> latest() {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

 private:
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::pair<std::string, double> latest_;
};

bool ends_soon(const std::future<void>& job) {
  const nb::gil_scoped_release released;
  return job.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
}

}  // namespace

void run_apart(const std::function<void(Monitor&)>& job, nb::handle show) {
  // threadpoolctl sets the limit of the calling thread, which a new one does not inherit.
  const int threads = usable_threads();
  Relay relay;
  std::future<void> running = std::async(std::launch::async, [&] {
    const ThreadScope scope(threads);
    job(relay);
  });
  std::exception_ptr stop;
  try {
    while (!ends_soon(running)) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      const auto [stage, done] = relay.latest();
      if (!show.is_none()) show(stage, done);
    }
  } catch (const std::exception&) {
    stop = std::current_exception();
    relay.cancel();
  }
  {
    const nb::gil_scoped_release released;
    running.wait();
  }
  if (stop) std::rethrow_exception(stop);
  running.get();
}

}  // namespace tenfill::python
