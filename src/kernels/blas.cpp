#include "kernels/blas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/memory.hpp"
#include "core/parallel.hpp"

// The symbols are declared here, since scipy-openblas32 prefixes them:
// -DTENFILL_BLAS_PREFIX=scipy_.
#ifndef TENFILL_BLAS_PREFIX
#define TENFILL_BLAS_PREFIX
#endif
#define TENFILL_JOIN(a, b) a##b
#define TENFILL_EXPAND_JOIN(a, b) TENFILL_JOIN(a, b)
#define SYMBOL(name) TENFILL_EXPAND_JOIN(TENFILL_BLAS_PREFIX, name)

template <class T>
using Gemm = void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
template <class T>
using Syevd = void(const char*, const char*, const int*, T*, const int*, T*, T*, const int*, int*,
                   const int*, int*, std::size_t, std::size_t);

extern "C" {
char* SYMBOL(openblas_get_config)();
char* SYMBOL(openblas_get_corename)();
int SYMBOL(openblas_get_parallel)();
int SYMBOL(openblas_get_num_threads)();
void SYMBOL(openblas_set_num_threads)(int);
Gemm<float> SYMBOL(cblas_sgemm);
Gemm<double> SYMBOL(cblas_dgemm);
Syevd<float> SYMBOL(ssyevd_);
Syevd<double> SYMBOL(dsyevd_);
void SYMBOL(dgeqrf_)(const int*, const int*, double*, const int*, double*, double*, const int*,
                     int*);
void SYMBOL(dorgqr_)(const int*, const int*, const int*, double*, const int*, const double*,
                     double*, const int*, int*);
}

namespace tenfill::blas {
namespace {

/// Keeps BLAS on the calling thread while it lives. The OpenMP build follows OpenMP's count. The
/// pthread build has a pool of its own, which would fight ours.
class OneThread {
 public:
  OneThread() {
    constexpr int kPthreadBuild = 1;
    // Checked each time, since other libraries in the process may raise the count again.
    if (SYMBOL(openblas_get_parallel)() == kPthreadBuild &&
        SYMBOL(openblas_get_num_threads)() != 1) {
      SYMBOL(openblas_set_num_threads)(1);
    }
  }

 private:
  ThreadScope scope_{1};
};

template <class T, class Single, class Double>
auto pick(Single* single, Double* twice) {
  if constexpr (std::is_same_v<T, float>) {
    return single;
  } else {
    return twice;
  }
}

int narrow(std::size_t size) { return static_cast<int>(size); }

}  // namespace

std::string description() {
  const std::string config = SYMBOL(openblas_get_config)();
  const std::size_t version_end = config.find(' ', config.find(' ') + 1);
  return fmt::format("{} ({} kernel)", config.substr(0, version_end),
                     SYMBOL(openblas_get_corename)());
}

template <class T>
void gemm(ConstMatrix<T> a, Transpose turn_a, ConstMatrix<T> b, Transpose turn_b, MatrixView<T> c,
          T scale, T keep) {
  constexpr int kRowMajor = 101;
  const auto code = [](Transpose turn) { return turn == Transpose::yes ? 112 : 111; };
  const OneThread alone;
  pick<T>(SYMBOL(cblas_sgemm), SYMBOL(cblas_dgemm))(
      kRowMajor, code(turn_a), code(turn_b), narrow(c.rows), narrow(c.cols),
      narrow(turn_a == Transpose::yes ? a.rows : a.cols), scale, a.data, narrow(a.stride), b.data,
      narrow(b.stride), keep, c.data, narrow(c.stride));
}

template <class T>
bool syevd(MatrixView<T> matrix, T* values) {
  const OneThread alone;
  const std::size_t n = matrix.rows;
  Buffer<T> work(1 + 70 * n + 2 * n * n);
  Buffer<int> index_work(3 + 5 * n);
  const int size = narrow(n);
  const int stride = narrow(matrix.stride);
  const int work_size = narrow(work.size());
  const int index_size = narrow(index_work.size());
  int info = 0;
  pick<T>(SYMBOL(ssyevd_), SYMBOL(dsyevd_))("V", "L", &size, matrix.data, &stride, values,
                                            work.data(), &work_size, index_work.data(), &index_size,
                                            &info, 1, 1);
  return info == 0;
}

void orthonormalise(MatrixView<double> rows) {
  const OneThread alone;
  Buffer<double> reflectors(rows.rows);
  Buffer<double> work(64 * rows.rows);
  const int length = narrow(rows.cols);
  const int count = narrow(rows.rows);
  const int stride = narrow(rows.stride);
  const int work_size = narrow(work.size());
  int info = 0;
  SYMBOL(dgeqrf_)
  (&length, &count, rows.data, &stride, reflectors.data(), work.data(), &work_size, &info);
  SYMBOL(dorgqr_)
  (&length, &count, &count, rows.data, &stride, reflectors.data(), work.data(), &work_size, &info);
}

template void gemm(ConstMatrix<float>, Transpose, ConstMatrix<float>, Transpose, MatrixView<float>,
                   float, float);
template void gemm(ConstMatrix<double>, Transpose, ConstMatrix<double>, Transpose,
                   MatrixView<double>, double, double);
template bool syevd(MatrixView<float>, float*);
template bool syevd(MatrixView<double>, double*);

}  // namespace tenfill::blas
