// The CUDA back end: the portable formulas as kernels, and cuBLAS. Each host thread has a stream of
// its own, so fits that run side by side overlap on the card.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "ops/backend.hpp"

namespace tenfill {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

/// The calling thread's. Its default arithmetic is float32, and not the coarser TF32.
cublasHandle_t blas() {
  thread_local const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle(
      [] {
        cublasHandle_t made = nullptr;
        check(cublasCreate(&made));
        check(cublasSetStream(made, cudaStreamPerThread));
        return made;
      }(),
      &cublasDestroy);
  return handle.get();
}

template <class Formula>
__global__ void run_formula(Formula formula, std::size_t count) {
  const std::size_t k = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (k < count) formula(k);
}

class Cuda : public Backend {
 public:
  Cuda() {
    // The pool would else hand its memory back to the driver at every wait.
    std::uint64_t keep = UINT64_MAX;
    check(cudaDeviceGetDefaultMemPool(&pool_, 0));
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep));
  }

  double free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemPoolTrimTo(pool_, 0));
    check(cudaMemGetInfo(&free, &total));
    return static_cast<double>(free);
  }

  void* allocate(std::size_t bytes) const override {
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, cudaStreamPerThread));
    ++allocations_;
    return memory;
  }

  std::size_t allocations() const override { return allocations_; }

  void release(void* memory) const noexcept override { cudaFreeAsync(memory, cudaStreamPerThread); }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
    check(cudaStreamSynchronize(cudaStreamPerThread));
  }

  void run(const portable::Formula& formula, std::size_t count) const override {
    std::visit([count](const auto& each) { launch(each, count); }, formula);
    check(cudaGetLastError());
  }

  // To cuBLAS, whose matrices are column-major, this is cᵀ = op(b)ᵀ·op(a)ᵀ.
  void multiply(const BatchedProduct& product) const override {
    const auto& [c, a, b, rows, cols, depth, count] = product;
    const float one = 1;
    const float zero = 0;
    check(cublasSgemmStridedBatched_64(blas(), b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                       a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, cols, rows, depth,
                                       &one, b.data, b.stride, b.step, a.data, a.stride, a.step,
                                       &zero, c, cols, rows * cols, count));
  }

  double dot(const float* a, const float* b, std::size_t count) const override {
    float sum = 0;
    check(cublasSdot_64(blas(), count, a, 1, b, 1, &sum));
    return sum;
  }

 private:
  template <class Formula>
  static void launch(const Formula& formula, std::size_t count) {
    constexpr unsigned kThreads = 256;
    const auto blocks = static_cast<unsigned>((count + kThreads - 1) / kThreads);
    run_formula<<<blocks, kThreads, 0, cudaStreamPerThread>>>(formula, count);
  }

  cudaMemPool_t pool_ = nullptr;
  mutable std::atomic<std::size_t> allocations_ = 0;
};

/// What is lacking, or null.
const char* obstacle() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return "no NVIDIA driver is installed";
  int cards = 0;
  const cudaError_t status = cudaGetDeviceCount(&cards);
  if (status == cudaErrorNoDevice) return "no NVIDIA card is visible";
  if (status != cudaSuccess) return cudaGetErrorString(status);
  int major = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  return major < 8 ? "the card is older than compute capability 8.0" : nullptr;
}

}  // namespace
}  // namespace tenfill

extern "C" [[gnu::visibility("default")]] const tenfill::Backend* tenfill_open_cuda(
    const char** why) {
  *why = tenfill::obstacle();
  if (*why != nullptr) return nullptr;
  static const tenfill::Cuda cuda;
  return &cuda;
}
