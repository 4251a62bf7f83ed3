// Gauss-Jordan elimination on whole vectors. It does twice the arithmetic of Cholesky's way, but
// has no set-up and no short loops.
#include "kernels/small_inverse.hpp"

#include <cmath>
#include <utility>

#include "kernels/owned_matrix.hpp"
#include "kernels/scratch.hpp"
#include "tenfill/error.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/small_inverse.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::HWY_NAMESPACE {

double eliminate_small(MatrixView<double> matrix) {
  const hn::ScalableTag<double> d;
  constexpr std::size_t kStep = kLanes<double>;
  const std::size_t n = matrix.rows;
  const std::size_t stride = round_up(n, kStep);
  HWY_ALIGN double a[kLargestSmall * round_up(kLargestSmall, kStep)];
  HWY_ALIGN double row[round_up(kLargestSmall, kStep)];
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; j += kStep) {
      hn::Store(load_first(d, &matrix(i, j), std::min(kStep, n - j)), d, a + i * stride + j);
    }
  }
  double logs = 0;
  double determinant = 1;
  for (std::size_t k = 0; k < n; ++k) {
    const double pivot = a[k * stride + k];
    if (!(pivot > 0)) return std::nan("");
    determinant *= pivot;
    if (k % 16 == 15) logs += std::log(std::exchange(determinant, 1));
    // Column k is the pivot row, but for the sign of the rows that are done.
    for (std::size_t j = 0; j < n; j += kStep) {
      hn::Store(hn::Load(d, a + k * stride + j), d, row + j);
    }
    const auto inverse = hn::Set(d, 1 / pivot);
    for (std::size_t j = 0; j < n; j += kStep) {
      const auto own =
          hn::Eq(hn::Iota(d, static_cast<double>(j)), hn::Set(d, static_cast<double>(k)));
      const auto scaled = hn::IfThenElse(own, inverse, hn::Mul(hn::Load(d, row + j), inverse));
      for (std::size_t i = 0; i < k; ++i) {
        double* to = a + i * stride + j;
        hn::Store(hn::MulAdd(hn::Set(d, row[i]), scaled, hn::IfThenZeroElse(own, hn::Load(d, to))),
                  d, to);
      }
      hn::Store(scaled, d, a + k * stride + j);
      for (std::size_t i = k + 1; i < n; ++i) {
        double* to = a + i * stride + j;
        hn::Store(
            hn::NegMulAdd(hn::Set(d, row[i]), scaled, hn::IfThenZeroElse(own, hn::Load(d, to))), d,
            to);
      }
    }
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; j += kStep) {
      store_first(hn::Load(d, a + i * stride + j), d, &matrix(i, j), std::min(kStep, n - j));
    }
  }
  return (logs + std::log(determinant)) / 2;
}

}  // namespace tenfill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill {

HWY_EXPORT(eliminate_small);

double invert_with_determinant(MatrixView<double> matrix) {
  if (matrix.rows <= kLargestSmall) {
    const double half_log = HWY_DYNAMIC_DISPATCH(eliminate_small)(matrix);
    if (!std::isfinite(half_log)) throw FitError("the fit diverged");
    return half_log;
  }
  Matrix<double> root(matrix.rows, matrix.rows);
  for (std::size_t i = 0; i < matrix.rows; ++i) std::copy_n(&matrix(i, 0), i + 1, &root(i, 0));
  if (!cholesky(root.view()) || !invert_positive(matrix)) throw FitError("the fit diverged");
  double half_log = 0;
  for (std::size_t i = 0; i < matrix.rows; ++i) half_log += std::log(root(i, i));
  return half_log;
}

}  // namespace tenfill
#endif
