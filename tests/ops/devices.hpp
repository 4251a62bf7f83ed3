#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "run/device.hpp"

namespace tenfill {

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

  void run(const portable::Formula& formula, std::size_t count) const override {
    // Backwards, since no order is promised.
    const auto loop = [count](const auto& each) {
      for (std::size_t k = count; k-- > 0;) each(k);
    };
    unfenced([&] { std::visit(loop, formula); });
  }

  void multiply(const BatchedProduct& product) const override {
    const auto at = [](const BatchedProduct::Operand& m, std::size_t n, std::size_t i,
                       std::size_t j) {
      return m.data[n * m.step + (m.transposed ? j * m.stride + i : i * m.stride + j)];
    };
    unfenced([&] {
      for (std::size_t k = 0; k < product.count * product.rows * product.cols; ++k) {
        const std::size_t n = k / product.cols / product.rows;
        const std::size_t row = k / product.cols % product.rows;
        double sum = 0;
        for (std::size_t j = 0; j < product.depth; ++j)
          sum += at(product.a, n, row, j) * at(product.b, n, j, k % product.cols);
        product.c[k] = static_cast<float>(sum);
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
  return std::getenv("TENFILL_TEST_CUDA") != nullptr ? open_device(Device::cuda) : &fenced;
}

}  // namespace tenfill
