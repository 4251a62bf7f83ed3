#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace tenfill {

/// Row k of a positive definite matrix with five bands: its entries in the columns k, k − 1 and
/// k − 2.
template <class T>
struct BandRow {
  T own;
  T first;
  T second;
};

/// Replaces the rows by those of L·D·Lᵀ, with the inverse of D as `own`. The entries that lie
/// outside the matrix must be 0.
template <class T>
void factor_bands(std::span<BandRow<T>> rows) {
  // The pivots of the last two rows, inverted, and L's entry between them.
  double last = 0;
  double before = 0;
  double between = 0;
  for (BandRow<T>& row : rows) {
    const double second = row.second * before;
    const double left = row.first - row.second * between;
    between = left * last;
    before = last;
    const double pivot = row.own - second * row.second - between * left;
    // Rounding may have left a nearly singular matrix indefinite.
    last = 1 / (pivot > 1e-14 * row.own ? pivot : row.own);
    row = {static_cast<T>(last), static_cast<T>(between), static_cast<T>(second)};
  }
}

/// The two passes of a solve with such factors. The numbers of `in` and of `out` lie `stride`
/// apart.
template <class T>
struct BandSolve {
  constexpr void down(std::size_t k) {
    const T value = in[k * stride] - rows[k].second * far - rows[k].first * near;
    out[k * stride] = static_cast<float>(value * rows[k].own);
    far = near;
    near = value;
  }
  constexpr void up(std::size_t k) {
    // Here `near` and `far` are what the later rows take from this one and from the one before it.
    const T value = out[k * stride] - near;
    out[k * stride] = static_cast<float>(value);
    near = far + rows[k].first * value;
    far = rows[k].second * value;
  }

  std::span<const BandRow<T>> rows{};
  const float* in = nullptr;
  float* out = nullptr;
  std::size_t stride = 1;
  T near = 0;
  T far = 0;
};

/// Each step of a solve waits for the one before, so several solves take turns.
template <class T, std::size_t kCount>
void solve_bands(std::array<BandSolve<T>, kCount> solves) {
  std::size_t shared = solves[0].rows.size();
  for (const BandSolve<T>& one : solves) shared = std::min(shared, one.rows.size());
  for (std::size_t k = 0; k < shared; ++k) {
#pragma GCC unroll 4
    for (BandSolve<T>& one : solves) one.down(k);
  }
#pragma GCC unroll 4
  for (BandSolve<T>& one : solves) {
    for (std::size_t k = shared; k < one.rows.size(); ++k) one.down(k);
    one.near = one.far = 0;
    for (std::size_t k = one.rows.size(); k-- > shared;) one.up(k);
  }
  for (std::size_t k = shared; k-- > 0;) {
#pragma GCC unroll 4
    for (BandSolve<T>& one : solves) one.up(k);
  }
}

}  // namespace tenfill
