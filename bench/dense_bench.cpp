// The dense kernels beside the OpenBLAS that is linked, on one thread.
#include <benchmark/benchmark.h>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "kernels/blas.hpp"

namespace tenfill {
namespace {

Buffer<float> random_floats(std::size_t count) {
  Buffer<float> numbers(count);
  Random(count).normals(numbers);
  return numbers;
}

void product(benchmark::State& state, bool ours) {
  const ThreadScope one(1);
  const auto m = static_cast<std::size_t>(state.range(0));
  const auto k = static_cast<std::size_t>(state.range(1));
  const auto n = static_cast<std::size_t>(state.range(2));
  const auto a = random_floats(m * k);
  const auto b = random_floats(k * n);
  Buffer<float> c(m * n);
  const MatrixView<const float> left{a.data(), m, k};
  const MatrixView<const float> right{b.data(), k, n};
  for ([[maybe_unused]] auto repeat : state) {
    ours ? multiply<float>(left, Transpose::no, right, Transpose::no, {c.data(), m, n})
         : blas::gemm<float>(left, Transpose::no, right, Transpose::no, {c.data(), m, n}, 1, 0);
  }
}

void eigen(benchmark::State& state, bool ours) {
  const auto n = static_cast<std::size_t>(state.range(0));
  const auto root = random_floats(n * n);
  Buffer<float> gram(n * n);
  Buffer<float> values(n);
  multiply<float>({root.data(), n, n}, Transpose::no, {root.data(), n, n}, Transpose::yes,
                  {gram.data(), n, n});
  Buffer<float> vectors(n * n);
  for ([[maybe_unused]] auto repeat : state) {
    std::copy(gram.begin(), gram.end(), vectors.begin());
    ours ? symmetric_eigen<float>({vectors.data(), n, n}, values)
         : benchmark::DoNotOptimize(blas::syevd<float>({vectors.data(), n, n}, values.data()));
  }
}

void product_sizes(benchmark::internal::Benchmark* bench) {
  bench->Args({17420, 42, 7})->Args({8759, 216, 36})->Args({80, 80, 2700})->Args({900, 900, 1464});
}

BENCHMARK_CAPTURE(product, ours, true)->Apply(product_sizes);
BENCHMARK_CAPTURE(product, blas, false)->Apply(product_sizes);
BENCHMARK_CAPTURE(eigen, ours, true)->Arg(50)->Arg(108)->Arg(300);
BENCHMARK_CAPTURE(eigen, blas, false)->Arg(50)->Arg(108)->Arg(300);

}  // namespace
}  // namespace tenfill
