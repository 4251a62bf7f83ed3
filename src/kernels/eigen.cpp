// The symmetric eigenproblem: Householder's reduction to a tridiagonal matrix, then QL with
// implicit shifts. While the matrix fits the second cache this beats LAPACK, since the vector work
// on whole rows hides behind QL's chain of square roots.
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/blas.hpp"
#include "kernels/product.hpp"
#include "kernels/scratch.hpp"
#include "tenfill/error.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/eigen.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace {

/// Rows are worked on this many at a time, so matrices and vectors have as many spare zeros.
constexpr std::size_t kRowsAtOnce = 4;

/// On the rows and columns from `first`: a −= u·vᵀ + x·yᵀ, and then sum = nextᵀ·a.
template <class T>
void update_and_sum(MatrixView<T> a, std::size_t first, const T* u, const T* v, const T* x,
                    const T* y, const T* next, T* sum) {
  const hn::ScalableTag<T> d;
  std::fill_n(sum, a.stride, T{0});
  for (std::size_t row = first; row < a.rows; row += kRowsAtOnce) {
    hn::Vec<decltype(d)> us[kRowsAtOnce], xs[kRowsAtOnce], nexts[kRowsAtOnce];
    unrolled<kRowsAtOnce>([&](auto i) HWY_ATTR {
      us[i] = hn::Set(d, u[row + i]);
      xs[i] = hn::Set(d, x[row + i]);
      nexts[i] = hn::Set(d, next[row + i]);
    });
    for (std::size_t col = first / kLanes<T> * kLanes<T>; col < a.cols; col += kLanes<T>) {
      const auto vs = hn::Load(d, v + col);
      const auto ys = hn::Load(d, y + col);
      auto total = hn::Load(d, sum + col);
      unrolled<kRowsAtOnce>([&](auto i) HWY_ATTR {
        T* cell = &a(row + i, col);
        const auto value = hn::NegMulAdd(xs[i], ys, hn::NegMulAdd(us[i], vs, hn::Load(d, cell)));
        hn::Store(value, d, cell);
        total = hn::MulAdd(nexts[i], value, total);
      });
      hn::Store(total, d, sum + col);
    }
  }
}

template <class T>
T dot(const T* a, const T* b, std::size_t count) {
  T sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t k = 0; k < count; ++k) sum += a[k] * b[k];
  return sum;
}

/// Replaces x by the v for which I − v·vᵀ maps x on its first axis, and returns that coordinate.
template <class T>
T make_reflector(T* x, std::size_t count) {
  const T first = x[0];
  const T others = dot(x + 1, x + 1, count - 1);
  if (others < std::pow(std::numeric_limits<T>::epsilon(), T{4})) {
    std::fill_n(x, count, T{0});
    return first;
  }
  const T length = std::copysign(std::sqrt(first * first + others), first);
  const T scale = 1 / std::sqrt(length * (first + length));
  x[0] += length;
  for (std::size_t k = 0; k < count; ++k) x[k] *= scale;
  return -length;
}

/// Leaves reflector k in row k of `a`. `work` has three rows of zeros, and keeps the first so.
template <class T>
void tridiagonalise(MatrixView<T> a, T* diagonal, T* beside, MatrixView<T> work) {
  const std::size_t n = a.rows;
  const T* v = &work(0, 0);
  T* w = &work(1, 0);
  T* next_w = &work(2, 0);
  for (std::size_t k = 0; k < n; ++k) {
    // Each reflection is applied in the pass that prepares the next, but first to that one's row.
    T* row = &a(k, 0);
    const T vk = v[k];
    const T wk = w[k];
    for (std::size_t j = k; j < n; ++j) row[j] -= vk * w[j] + wk * v[j];
    diagonal[k] = row[k];
    std::fill_n(row, k + 1, T{0});
    beside[k] = k + 1 < n ? make_reflector(row + k + 1, n - k - 1) : 0;
    update_and_sum(a, k + 1, v, w, w, v, row, next_w);
    v = row;
    std::swap(w, next_w);
    const T half = dot(v + k, w + k, n - k) / 2;
    for (std::size_t j = k; j < n; ++j) w[j] -= half * v[j];
  }
}

/// q = H₀·H₁·…, from zeros.
template <class T>
void multiply_reflectors(MatrixView<T> reflectors, MatrixView<T> q, MatrixView<T> work) {
  const T* zeros = &work(0, 0);
  const T* v = zeros;
  T* sum = &work(1, 0);
  T* next_sum = &work(2, 0);
  for (std::size_t k = q.rows; k-- > 0;) {
    const T* next = k > 0 ? &reflectors(k - 1, 0) : zeros;
    q(k, k) = 1;
    update_and_sum(q, k, v, sum, zeros, zeros, next, next_sum);
    v = next;
    std::swap(sum, next_sum);
  }
}

template <class T>
HWY_INLINE void rotate_rows(MatrixView<T> vectors, std::size_t row, T cosine, T sine) {
  const hn::ScalableTag<T> d;
  const auto c = hn::Set(d, cosine);
  const auto s = hn::Set(d, sine);
  for (std::size_t col = 0; col < vectors.cols; col += kLanes<T>) {
    const auto upper = hn::Load(d, &vectors(row, col));
    const auto lower = hn::Load(d, &vectors(row + 1, col));
    hn::Store(hn::MulAdd(s, upper, hn::Mul(c, lower)), d, &vectors(row + 1, col));
    hn::Store(hn::NegMulAdd(s, lower, hn::Mul(c, upper)), d, &vectors(row, col));
  }
}

/// One QL step with Wilkinson's shift on the block from `top` to `bottom`.
template <class T>
void ql_step(T* HWY_RESTRICT d, T* HWY_RESTRICT e, std::size_t top, std::size_t bottom,
             MatrixView<T> vectors) {
  const T gap = (d[top + 1] - d[top]) / (2 * e[top]);
  T g = d[bottom] - d[top] + e[top] / (gap + std::copysign(std::sqrt(gap * gap + 1), gap));
  T sine = 1;
  T cosine = 1;
  T shift = 0;
  for (std::size_t i = bottom; i-- > top;) {
    const T f = sine * e[i];
    const T b = cosine * e[i];
    const T square = f * f + g * g;
    if (square < std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon()) {
      d[i + 1] -= shift;
      e[i + 1] = e[bottom] = 0;
      return;
    }
    // The root and the division run side by side.
    const T length = std::sqrt(square);
    const T per_square = 1 / square;
    const T lower = d[i + 1] - shift;
    const T mixed = ((d[i] - lower) * f + 2 * b * g) * per_square;
    e[i + 1] = length;
    sine = f * per_square * length;
    cosine = g * per_square * length;
    shift = f * mixed;
    d[i + 1] = lower + shift;
    g = g * mixed - b;
    rotate_rows(vectors, i, cosine, sine);
  }
  d[top] -= shift;
  e[top] = g;
  e[bottom] = 0;
}

template <class T>
bool diagonalise(T* d, T* e, MatrixView<T> vectors) {
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon() / 2;
  const std::size_t n = vectors.rows;
  for (std::size_t top = 0, steps = 0; top < n;) {
    std::size_t bottom = top;
    while (bottom + 1 < n && std::abs(e[bottom]) > kEpsilon * (std::abs(d[bottom]) +
                                                               std::abs(d[bottom + 1]) + T{0.1})) {
      ++bottom;
    }
    if (bottom == top) {
      ++top;
    } else if (++steps > 30 * n) {
      return false;
    } else {
      ql_step(d, e, top, bottom, vectors);
    }
  }
  return true;
}

/// `largest` is the largest magnitude in the matrix, which is worked on in that unit.
template <class T>
HWY_FLATTEN bool solve(MatrixView<T> matrix, T* values, T largest) {
  thread_local Buffer<T> buffer;
  const std::size_t n = matrix.rows;
  const std::size_t height = n + kRowsAtOnce;
  const std::size_t stride = (divide_up(height, kLanes<T>) | 1) * kLanes<T>;
  const std::size_t size = (2 * height + 5) * stride;
  T* memory = room_in(buffer, size);
  std::fill_n(memory, size, T{0});
  const MatrixView<T> a{memory, n, n, stride};
  const MatrixView<T> q{&a(height, 0), n, n, stride};
  const MatrixView<T> work{&q(height, 0), 5, n, stride};
  T* diagonal = &work(3, 0);
  T* beside = &work(4, 0);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) a(i, j) = matrix(i, j) / largest;
  }
  tridiagonalise(a, diagonal, beside, work);
  multiply_reflectors(a, q, work);
  copy_matrix(Strided<T>(q, Transpose::yes), a.data, stride);
  if (!diagonalise(diagonal, beside, a)) return false;

  std::vector<std::size_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) { return diagonal[i]; });
  for (std::size_t i = 0; i < n; ++i) {
    values[i] = diagonal[order[i]] * largest;
    std::copy_n(&a(order[i], 0), n, &matrix(i, 0));
  }
  return true;
}

}  // namespace

bool eigen_floats(MatrixView<float> m, float* values, float largest) {
  return solve(m, values, largest);
}
bool eigen_doubles(MatrixView<double> m, double* values, double largest) {
  return solve(m, values, largest);
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {
namespace {

HWY_EXPORT(eigen_floats);
HWY_EXPORT(eigen_doubles);

template <class T>
bool solve_finite(MatrixView<T> matrix, T* values, T largest) {
  const std::size_t n = matrix.rows;
  if (n * n * sizeof(T) <= 900 * 1024) {
    if constexpr (std::is_same_v<T, float>) {
      return HWY_DYNAMIC_DISPATCH(eigen_floats)(matrix, values, largest);
    } else {
      return HWY_DYNAMIC_DISPATCH(eigen_doubles)(matrix, values, largest);
    }
  }
  if (!blas::syevd(matrix, values)) return false;
  std::reverse(values, values + n);
  for (std::size_t i = 0; i < n / 2; ++i) {
    std::swap_ranges(&matrix(i, 0), &matrix(i, 0) + n, &matrix(n - 1 - i, 0));
  }
  return true;
}

}  // namespace

template <class T>
void symmetric_eigen(MatrixView<T> matrix, std::span<T> values) {
  T largest = std::numeric_limits<T>::min();
  T poison = 0;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    const T* row = &matrix(i, 0);
#pragma omp simd reduction(max : largest) reduction(+ : poison)
    for (std::size_t j = 0; j < matrix.rows; ++j) {
      largest = largest > std::abs(row[j]) ? largest : std::abs(row[j]);
      poison += 0 * row[j];
    }
  }
  if (std::isnan(poison) || !solve_finite(matrix, values.data(), largest)) {
    throw FitError("the fit diverged: an eigenproblem had no finite answer");
  }
}

template void symmetric_eigen(MatrixView<float>, std::span<float>);
template void symmetric_eigen(MatrixView<double>, std::span<double>);

}  // namespace tenfill
#endif
