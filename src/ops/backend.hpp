#pragma once

#include <cstddef>

namespace tenfill {

namespace portable {
struct Launch;
}

/// `count` products c = op(a)·op(b) of row-major matrices. The results lie end to end.
template <class T>
struct BatchedProduct {
  struct Operand {
    const T* data;
    /// The distance between its stored rows, and to the next product's operand.
    std::size_t stride;
    std::size_t step = 0;
    bool transposed = false;
  };

  T* c;
  Operand a;
  Operand b;
  std::size_t rows;
  std::size_t cols;
  std::size_t depth;
  std::size_t count = 1;
};

/// A device with a memory of its own. The calls of one thread take effect in order, and those of
/// different threads may overlap. No count is 0. A fault is a std::runtime_error, which no race
/// takes for a candidate's failure.
class Backend {
 public:
  static constexpr std::size_t kStagingBytes = std::size_t{1} << 20;

  virtual ~Backend() = default;

  [[nodiscard]] virtual double free_bytes() const = 0;
  [[nodiscard]] virtual void* allocate(std::size_t bytes) const = 0;
  /// How many there have been, which tells whether a job used the device.
  [[nodiscard]] virtual std::size_t allocations() const = 0;
  virtual void release(void* memory) const noexcept = 0;
  /// Either end may be on the host. It is done when this returns.
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  /// The calling thread's own kStagingBytes of the host's memory, from and to which copies are
  /// fast.
  [[nodiscard]] virtual void* staging() const = 0;
  /// Returns when this thread's calls have taken effect, so that other threads may go on from them.
  virtual void wait() const = 0;

  /// The most that a block kernel may share.
  [[nodiscard]] virtual std::size_t shared_bytes() const = 0;
  virtual void run(const portable::Launch& launch, std::size_t count) const = 0;
  virtual void multiply(const BatchedProduct<float>& product) const = 0;
  virtual void multiply(const BatchedProduct<double>& product) const = 0;
  [[nodiscard]] virtual double dot(const float* a, const float* b, std::size_t count) const = 0;
};

}  // namespace tenfill

/// The entry of the CUDA plug-in. Null where there is no driver or card, and `why` then says which.
extern "C" const tenfill::Backend* tenfill_open_cuda(const char** why);
