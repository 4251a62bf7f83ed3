#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "core/memory.hpp"
#include "ops/array.hpp"
#include "ops/portable/launch.hpp"
#include "run/device.hpp"

namespace tenfill {

/// A block kernel's lanes take turns, backwards, since no order is promised. Its shared memory
/// starts as NaN.
class TurnsBlock {
 public:
  template <class T>
  struct Own {
    std::vector<T> values = std::vector<T>(384);
    T& operator[](unsigned lane) { return values[lane]; }
  };

  TurnsBlock(unsigned lanes, std::size_t bytes) : lanes_(lanes), shared_(bytes, std::byte{0xff}) {}

  template <class Step>
  void each(const Step& step) {
    for (unsigned lane = lanes_; lane-- > 0;) step(lane);
    // The next step may take the memory for another type.
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  void* shared() { return shared_.data(); }
  static unsigned long long add(unsigned long long* to, unsigned long long amount) {
    return std::exchange(*to, *to + amount);
  }

 private:
  unsigned lanes_;
  Buffer<std::byte> shared_;
};

/// A device on the host, with plain loops. Its memory can be touched only during its own calls, so
/// code that reads a device's array as if it were the host's crashes here as it would on a card.
class FencedDevice : public Backend {
 public:
  FencedDevice()
      : arena_(static_cast<char*>(
            mmap(nullptr, kArena, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {}
  ~FencedDevice() override { munmap(arena_, kArena); }

  [[nodiscard]] double free_bytes() const override { return kArena; }

  [[nodiscard]] void* allocate(std::size_t bytes) const override {
    const std::scoped_lock lock(busy_);
    if (++allocations_ == fails_at) throw std::runtime_error("the card fell off the bus");
    // The first hole that fits, with room after it for a read past the end to meet NaN.
    const std::size_t size = (bytes / 64 + 2) * 64;
    char* memory = arena_;
    for (const auto& [first, length] : blocks_) {
      if (memory + size > first) memory = first + length;
    }
    blocks_[memory] = size;
    unfenced([&] { std::memset(memory, 0xff, size); });
    return memory;
  }
  [[nodiscard]] std::size_t allocations() const override { return allocations_; }
  void release(void* memory) const noexcept override {
    const std::scoped_lock lock(busy_);
    blocks_.erase(static_cast<char*>(memory));
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    unfenced([&] { std::memcpy(to, from, bytes); });
  }

  [[nodiscard]] void* staging() const override {
    thread_local Buffer<char> memory(kStagingBytes);
    return memory.data();
  }
  void wait() const override {}
  [[nodiscard]] std::size_t shared_bytes() const override { return 160'000; }

  void run(const portable::Launch& launch, std::size_t count) const override {
    const auto loop = [&]<class Code>(const Code& code) {
      for (std::size_t k = count; k-- > 0;) {
        if constexpr (portable::BlockKernel<Code>) {
          ASSERT_LE(code.lanes(), Code::kMostLanes);
          ASSERT_LE(code.shared_bytes(), shared_bytes());
          TurnsBlock block(code.lanes(), code.shared_bytes());
          code(block, k);
        } else {
          code(k);
        }
      }
    };
    unfenced([&] { std::visit(loop, launch.code); });
  }

  void multiply(const BatchedProduct<float>& product) const override { multiply_plainly(product); }
  void multiply(const BatchedProduct<double>& product) const override { multiply_plainly(product); }

  template <class T>
  void multiply_plainly(const BatchedProduct<T>& product) const {
    const auto at = [](const auto& m, std::size_t n, std::size_t i, std::size_t j) {
      return m.data[n * m.step + (m.transposed ? j * m.stride + i : i * m.stride + j)];
    };
    unfenced([&] {
      for (std::size_t k = 0; k < product.count * product.rows * product.cols; ++k) {
        const std::size_t n = k / product.cols / product.rows;
        const std::size_t row = k / product.cols % product.rows;
        double sum = 0;
        for (std::size_t j = 0; j < product.depth; ++j)
          sum += at(product.a, n, row, j) * at(product.b, n, j, k % product.cols);
        product.c[k] = static_cast<T>(sum);
      }
    });
  }

  [[nodiscard]] double dot(const float* a, const float* b, std::size_t count) const override {
    double sum = 0;
    unfenced([&] {
      for (std::size_t k = 0; k < count; ++k) sum += a[k] * b[k];
    });
    return sum;
  }

  [[nodiscard]] bool holds_nothing() const { return blocks_.empty(); }

  /// The allocation that throws.
  std::size_t fails_at = 0;

 private:
  static constexpr std::size_t kArena = std::size_t{1} << 27;

  template <class Work>
  void unfenced(const Work& work) const {
    const std::scoped_lock lock(busy_);
    const std::size_t used = blocks_.rbegin()->first + blocks_.rbegin()->second - arena_;
    mprotect(arena_, used, PROT_READ | PROT_WRITE);
    work();
    mprotect(arena_, used, PROT_NONE);
  }

  char* arena_;
  mutable std::recursive_mutex busy_;
  mutable std::map<char*, std::size_t> blocks_;
  mutable std::size_t allocations_ = 0;
};

/// The card where TENFILL_TEST_CUDA is set, as scripts/check-cuda does.
inline const Backend* tested_device() {
  static const FencedDevice fenced;
  return std::getenv("TENFILL_TEST_CUDA") != nullptr ? &open_cuda() : &fenced;
}

/// The numbers that result(device) gives must be the host's, within 1e-4 of the largest in float32
/// and 1e-10 in float64, and the same twice.
template <class Result>
void expect_twins(const Result& result) {
  const auto host = result(nullptr).fetch();
  const auto device = result(tested_device()).fetch();
  ASSERT_EQ(device.size(), host.size());
  double largest = 0;
  for (const double value : host) largest = std::max(largest, std::abs(value));
  for (std::size_t k = 0; k < host.size(); ++k)
    ASSERT_NEAR(device[k], host[k], (sizeof host[0] == 4 ? 1e-4 : 1e-10) * largest) << k;
  EXPECT_EQ(result(tested_device()).fetch(), device);
}

}  // namespace tenfill
