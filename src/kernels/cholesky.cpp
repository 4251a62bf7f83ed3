// Cholesky's factorisation and what follows from it. Everything works on whole rows, a band at a
// time: the product kernel takes away the earlier bands, and short loops finish the band.
#include <cmath>

#include "kernels/scratch.hpp"
#include "kernels/unfolding.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cholesky.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {
namespace {

constexpr std::size_t kBand = 12;

/// Room for a matrix with aligned rows, whose padding is zero.
template <class T>
MatrixView<T> padded(Buffer<T>& buffer, std::size_t rows, std::size_t cols) {
  const std::size_t stride = (divide_up(cols, kLanes<T>) | 1) * kLanes<T>;
  T* data = room_in(buffer, rows * stride);
  std::fill_n(data, rows * stride, T{0});
  return {data, rows, cols, stride};
}

/// x[row] = (x[row] − Σₖ weights[k · step] · x[first + k]) · scale, on whole vectors of columns.
template <class T>
HWY_INLINE void eliminate(MatrixView<T> x, std::size_t row, std::size_t first, std::size_t count,
                          const T* weights, std::size_t step, T scale, std::size_t first_col,
                          std::size_t end_col) {
  const hn::ScalableTag<T> d;
  for (std::size_t col = first_col; col < end_col; col += kLanes<T>) {
    auto value = hn::Load(d, &x(row, col));
    for (std::size_t k = 0; k < count; ++k) {
      value = hn::NegMulAdd(hn::Set(d, weights[k * step]), hn::Load(d, &x(first + k, col)), value);
    }
    hn::Store(hn::Mul(value, hn::Set(d, scale)), d, &x(row, col));
  }
}

/// Makes the upper triangle Lᵀ. What lies under the diagonal is then of no use.
template <class T>
bool factor_upper(MatrixView<T> u) {
  const std::size_t n = u.rows;
  for (std::size_t top = 0; top < n; top += kBand) {
    const std::size_t rows = std::min(kBand, n - top);
    const std::size_t left = top / kLanes<T> * kLanes<T>;
    const std::size_t width = round_up(n, kLanes<T>) - left;
    if (top > 0) {
      compute(Product<T>{{&u(0, top), rows, top, 1, u.stride},
                         {&u(0, left), top, width, u.stride, 1},
                         {&u(top, left), rows, width, u.stride},
                         -1,
                         1});
    }
    for (std::size_t i = top; i < top + rows; ++i) {
      T pivot = u(i, i);
      for (std::size_t k = top; k < i; ++k) pivot -= u(k, i) * u(k, i);
      if (!(pivot > 0) || std::isinf(pivot)) return false;
      const T root = std::sqrt(pivot);
      eliminate(u, i, top, i - top, &u(top, i), u.stride, 1 / root, i / kLanes<T> * kLanes<T>, n);
      u(i, i) = root;
    }
  }
  return true;
}

/// x = L⁻¹·x. With `triangular`, x is lower triangular before and after.
template <class T>
void substitute_down(const Strided<T>& lower, MatrixView<T> x, bool triangular) {
  for (std::size_t top = 0; top < x.rows; top += kBand) {
    const std::size_t rows = std::min(kBand, x.rows - top);
    const std::size_t width = round_up(triangular ? top : x.cols, kLanes<T>);
    if (top > 0) {
      compute(Product<T>{lower.row_range(top, rows).col_range(0, top),
                         {x.data, top, width, x.stride, 1},
                         {&x(top, 0), rows, width, x.stride},
                         -1,
                         1});
    }
    for (std::size_t i = top; i < top + rows; ++i) {
      const T* weights = lower.data + i * lower.row_step + top * lower.col_step;
      eliminate(x, i, top, i - top, weights, lower.col_step,
                1 / weights[(i - top) * lower.col_step], 0, triangular ? i + 1 : x.cols);
    }
  }
}

/// x = L⁻ᵀ·x.
template <class T>
void substitute_up(ConstMatrix<T> lower, MatrixView<T> x) {
  const std::size_t n = x.rows;
  const std::size_t width = round_up(x.cols, kLanes<T>);
  for (std::size_t end = n; end > 0; end -= std::min(kBand, end)) {
    const std::size_t top = end - std::min(kBand, end);
    if (end < n) {
      compute(Product<T>{{&lower(end, top), end - top, n - end, 1, lower.stride},
                         {&x(end, 0), n - end, width, x.stride, 1},
                         {&x(top, 0), end - top, width, x.stride},
                         -1,
                         1});
    }
    for (std::size_t i = end; i-- > top;) {
      eliminate(x, i, i + 1, end - i - 1, &lower(std::min(i + 1, n - 1), i), lower.stride,
                1 / lower(i, i), 0, x.cols);
    }
  }
}

/// One right-hand side, for which vectors run along the rows of L.
template <class T>
void solve_one(ConstMatrix<T> lower, T* HWY_RESTRICT x) {
  for (std::size_t i = 0; i < lower.rows; ++i) {
    const T* row = &lower(i, 0);
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t k = 0; k < i; ++k) sum += row[k] * x[k];
    x[i] = (x[i] - sum) / row[i];
  }
  for (std::size_t i = lower.rows; i-- > 0;) {
    const T* row = &lower(i, 0);
    const T value = x[i] /= row[i];
    for (std::size_t k = 0; k < i; ++k) x[k] -= value * row[k];
  }
}

template <class T>
HWY_FLATTEN void solve(ConstMatrix<T> lower, MatrixView<T> rows) {
  if (rows.rows <= 2) {
    for (std::size_t k = 0; k < rows.rows; ++k) solve_one<T>(lower, &rows(k, 0));
    return;
  }
  thread_local Buffer<T> buffer;
  const std::size_t piece = even_piece(rows.rows, 256);
  for (std::size_t first = 0; first < rows.rows; first += piece) {
    const auto x = padded(buffer, lower.rows, std::min(piece, rows.rows - first));
    copy_matrix(Strided<T>(rows).row_range(first, x.cols).turned(), x.data, x.stride);
    substitute_down<T>(lower, x, false);
    substitute_up<T>(lower, x);
    copy_matrix(Strided<T>(x, Transpose::yes), &rows(first, 0), rows.stride);
  }
}

/// Replaces the matrix by L or, with `invert`, by its inverse L⁻ᵀ·L⁻¹.
template <class T>
HWY_FLATTEN bool factor(MatrixView<T> matrix, bool invert) {
  thread_local Buffer<T> upper_buffer;
  thread_local Buffer<T> inverse_buffer;
  const std::size_t n = matrix.rows;
  const auto upper = padded(upper_buffer, n, n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) upper(j, i) = matrix(i, j);
  }
  if (!factor_upper(upper)) return false;
  if (!invert) {
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) matrix(i, j) = upper(j, i);
      std::fill_n(&matrix(i, i) + 1, n - i - 1, T{0});
    }
    return true;
  }
  const auto v = padded(inverse_buffer, n, n);
  for (std::size_t i = 0; i < n; ++i) v(i, i) = 1;
  substitute_down<T>({upper, Transpose::yes}, v, true);
  for (std::size_t top = 0; top < n; top += kBand) {
    const std::size_t end = std::min(top + kBand, n);
    compute(Product<T>{{&v(top, top), end - top, n - top, 1, v.stride},
                       {&v(top, 0), n - top, end, v.stride, 1},
                       {&matrix(top, 0), end - top, end, matrix.stride}});
  }
  mirror_lower(matrix);
  return true;
}

}  // namespace

bool factor_floats(MatrixView<float> matrix, bool invert) { return factor(matrix, invert); }
bool factor_doubles(MatrixView<double> matrix, bool invert) { return factor(matrix, invert); }
void solve_floats(ConstMatrix<float> lower, MatrixView<float> rows) { solve(lower, rows); }
void solve_doubles(ConstMatrix<double> lower, MatrixView<double> rows) { solve(lower, rows); }

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {
namespace {

HWY_EXPORT(factor_floats);
HWY_EXPORT(factor_doubles);
HWY_EXPORT(solve_floats);
HWY_EXPORT(solve_doubles);

template <class T>
bool factor_any(MatrixView<T> matrix, bool invert) {
  if constexpr (std::is_same_v<T, float>) {
    return HWY_DYNAMIC_DISPATCH(factor_floats)(matrix, invert);
  } else {
    return HWY_DYNAMIC_DISPATCH(factor_doubles)(matrix, invert);
  }
}

}  // namespace

template <class T>
bool cholesky(MatrixView<T> matrix) {
  return factor_any(matrix, false);
}

template <class T>
bool invert_positive(MatrixView<T> matrix) {
  return factor_any(matrix, true);
}

template <class T>
void cholesky_solve(ConstMatrix<T> lower, MatrixView<T> rows) {
  if (rows.rows == 0 || rows.cols == 0) return;
  // One or two rows are solved another way, which rounds differently.
  const std::size_t threads =
      std::min(threads_for(1.0 * rows.rows * rows.cols * rows.cols), 1 + rows.rows / 8);
  share_range(rows.rows, threads, [&](std::size_t, std::size_t first, std::size_t count) {
    const MatrixView<T> part{&rows(first, 0), count, rows.cols, rows.stride};
    if constexpr (std::is_same_v<T, float>) {
      HWY_DYNAMIC_DISPATCH(solve_floats)(lower, part);
    } else {
      HWY_DYNAMIC_DISPATCH(solve_doubles)(lower, part);
    }
  });
}

template bool cholesky(MatrixView<float>);
template bool cholesky(MatrixView<double>);
template bool invert_positive(MatrixView<float>);
template bool invert_positive(MatrixView<double>);
template void cholesky_solve(ConstMatrix<float>, MatrixView<float>);
template void cholesky_solve(ConstMatrix<double>, MatrixView<double>);

}  // namespace tenfill
#endif
