// The CUDA back end: the portable code as kernels, and cuBLAS. Each host thread has a stream of
// its own, so fits that run side by side overlap on the card.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "ops/backend.hpp"
#include "ops/portable/launch.hpp"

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

/// What a block kernel is run with.
struct ThreadBlock {
  template <class T>
  struct Own {
    T value;
    __device__ T& operator[](unsigned /*lane*/) { return value; }
  };

  template <class Step>
  __device__ void each(const Step& step) const {
    step(threadIdx.x);
    __syncthreads();
  }
  __device__ void* shared() const {
    extern __shared__ float4 memory[];
    return memory;
  }
  /// Gives what was there.
  __device__ static unsigned long long add(unsigned long long* to, unsigned long long amount) {
    return atomicAdd(to, amount);
  }
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMostLanes, Kernel::kLeastBlocks)
    run_block(const __grid_constant__ Kernel kernel) {
  ThreadBlock block;
  kernel(block, blockIdx.x);
}

class Cuda : public Backend {
 public:
  Cuda() {
    // The pool would else hand its memory back to the driver at every wait.
    std::uint64_t keep = UINT64_MAX;
    check(cudaDeviceGetDefaultMemPool(&pool_, 0));
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep));
    check(cudaDeviceGetAttribute(&shared_bytes_, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  }

  double free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    check(cudaMemGetInfo(&free, &total));
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved));
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used));
    return static_cast<double>(free + reserved) - static_cast<double>(used);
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
    wait();
  }

  void* staging() const override {
    thread_local const std::unique_ptr<void, decltype(&cudaFreeHost)> memory(
        [] {
          void* made = nullptr;
          check(cudaMallocHost(&made, kStagingBytes));
          return made;
        }(),
        &cudaFreeHost);
    return memory.get();
  }

  void wait() const override { check(cudaStreamSynchronize(cudaStreamPerThread)); }

  std::size_t shared_bytes() const override { return shared_bytes_; }

  void run(const portable::Launch& any, std::size_t count) const override {
    std::visit([&](const auto& code) { launch(code, count); }, any.code);
    check(cudaGetLastError());
  }

  void multiply(const BatchedProduct<float>& product) const override {
    multiply_by(cublasSgemmStridedBatched_64, product);
  }
  void multiply(const BatchedProduct<double>& product) const override {
    multiply_by(cublasDgemmStridedBatched_64, product);
  }

  double dot(const float* a, const float* b, std::size_t count) const override {
    float sum = 0;
    check(cublasSdot_64(blas(), count, a, 1, b, 1, &sum));
    return sum;
  }

 private:
  // To cuBLAS, whose matrices are column-major, this is cᵀ = op(b)ᵀ·op(a)ᵀ.
  template <class Gemm, class T>
  static void multiply_by(Gemm gemm, const BatchedProduct<T>& product) {
    const auto& [c, a, b, rows, cols, depth, count] = product;
    const T one = 1;
    const T zero = 0;
    check(gemm(blas(), b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
               a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, cols, rows, depth, &one, b.data, b.stride,
               b.step, a.data, a.stride, a.step, &zero, c, cols, rows * cols, count));
  }

  template <portable::BlockKernel Kernel>
  void launch(const Kernel& kernel, std::size_t count) const {
    static const cudaError_t allowed = cudaFuncSetAttribute(
        run_block<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes_);
    check(allowed);
    run_block<<<static_cast<unsigned>(count), kernel.lanes(), kernel.shared_bytes(),
                cudaStreamPerThread>>>(kernel);
  }

  template <class Formula>
  void launch(const Formula& formula, std::size_t count) const {
    constexpr unsigned kThreads = 256;
    const auto blocks = static_cast<unsigned>((count + kThreads - 1) / kThreads);
    run_formula<<<blocks, kThreads, 0, cudaStreamPerThread>>>(formula, count);
  }

  cudaMemPool_t pool_ = nullptr;
  int shared_bytes_ = 0;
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
