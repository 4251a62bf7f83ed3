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
template <class T>
using Potrf = void(const char*, const int*, T*, const int*, int*, std::size_t);
template <class T>
using Potrs = void(const char*, const int*, const int*, const T*, const int*, T*, const int*, int*,
                   std::size_t);

extern "C" {
char* SYMBOL(openblas_get_config)();
char* SYMBOL(openblas_get_corename)();
int SYMBOL(openblas_get_parallel)();
void SYMBOL(openblas_set_num_threads)(int);
Gemm<float> SYMBOL(cblas_sgemm);
Gemm<double> SYMBOL(cblas_dgemm);
Syevd<float> SYMBOL(ssyevd_);
Syevd<double> SYMBOL(dsyevd_);
Potrf<float> SYMBOL(spotrf_), SYMBOL(spotri_);
Potrf<double> SYMBOL(dpotrf_), SYMBOL(dpotri_);
Potrs<float> SYMBOL(spotrs_);
Potrs<double> SYMBOL(dpotrs_);
}

namespace tenfill::blas {
namespace {

/// Keeps BLAS on the calling thread while it lives. The OpenMP build follows OpenMP's count. The
/// pthread build has a pool of its own, which would fight ours.
class OneThread {
 public:
  OneThread() {
    [[maybe_unused]] static const bool pool_off = [] {
      constexpr int kPthreadBuild = 1;
      if (SYMBOL(openblas_get_parallel)() == kPthreadBuild) SYMBOL(openblas_set_num_threads)(1);
      return true;
    }();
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

// Fortran is column-major, so our lower triangle is its upper one.
template <class T>
bool on_triangle(Potrf<T>* routine, MatrixView<T> matrix) {
  const OneThread alone;
  const int size = narrow(matrix.rows);
  const int stride = narrow(matrix.stride);
  int info = 0;
  routine("U", &size, matrix.data, &stride, &info, 1);
  return info == 0;
}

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

template <class T>
bool potrf(MatrixView<T> matrix) {
  return on_triangle<T>(pick<T>(SYMBOL(spotrf_), SYMBOL(dpotrf_)), matrix);
}

template <class T>
bool potri(MatrixView<T> lower) {
  return on_triangle<T>(pick<T>(SYMBOL(spotri_), SYMBOL(dpotri_)), lower);
}

template <class T>
void potrs(ConstMatrix<T> lower, MatrixView<T> rows) {
  const OneThread alone;
  const int size = narrow(lower.rows);
  const int count = narrow(rows.rows);
  const int stride = narrow(lower.stride);
  const int row_stride = narrow(rows.stride);
  int info = 0;
  pick<T>(SYMBOL(spotrs_), SYMBOL(dpotrs_))("U", &size, &count, lower.data, &stride, rows.data,
                                            &row_stride, &info, 1);
}

#define TENFILL_INSTANTIATE(T)                                                                   \
  template void gemm(ConstMatrix<T>, Transpose, ConstMatrix<T>, Transpose, MatrixView<T>, T, T); \
  template bool syevd(MatrixView<T>, T*);                                                        \
  template bool potrf(MatrixView<T>);                                                            \
  template bool potri(MatrixView<T>);                                                            \
  template void potrs(ConstMatrix<T>, MatrixView<T>);
TENFILL_INSTANTIATE(float)
TENFILL_INSTANTIATE(double)

}  // namespace tenfill::blas
