#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tenfill/complete.hpp"

// complete() for numbers that the caller holds. Each call replaces the NaNs in place, and changes
// nothing if it throws. Write tenfill::fill in full, or a std::vector argument may find std::fill.
namespace tenfill {

namespace detail {

template <class T>
Summary fill_grid(std::span<T> grid, const Shape& shape, const Request& request,
                  const FillRules& rules) {
  Completion result =
      complete(Observations::dense(shape, Values(std::span<const T>(grid))), request, rules);
  const std::span<const T> filled = result.filled.span<T>();
  if (filled.data() != grid.data()) std::copy(filled.begin(), filled.end(), grid.begin());
  return std::move(result.summary);
}

}  // namespace detail

/// Fills a row-major grid.
inline Summary fill(std::span<double> grid, const Shape& shape, const Request& request = {},
                    const FillRules& rules = {}) {
  return detail::fill_grid(grid, shape, request, rules);
}

inline Summary fill(std::span<float> grid, const Shape& shape, const Request& request = {},
                    const FillRules& rules = {}) {
  return detail::fill_grid(grid, shape, request, rules);
}

/// Anything with rows(), cols() and matrix(i, j), such as an Eigen matrix, map or block.
template <class Matrix>
concept FillableMatrix = requires(Matrix& matrix) {
  matrix(matrix.rows(), matrix.cols()) = 0;
};

/// Fills a matrix of floats or doubles. Its memory order makes no difference to the result.
template <FillableMatrix Matrix>
Summary fill(Matrix&& matrix, const Request& request = {}, const FillRules& rules = {}) {
  using Position = decltype(matrix.rows());
  std::vector<std::remove_cvref_t<decltype(matrix(0, 0))>> grid;
  const Shape shape{static_cast<std::size_t>(matrix.rows()),
                    static_cast<std::size_t>(matrix.cols())};
  grid.reserve(cell_count(shape));
  for (Position i = 0; i < matrix.rows(); ++i) {
    for (Position j = 0; j < matrix.cols(); ++j) grid.push_back(matrix(i, j));
  }
  Summary summary = fill(std::span(grid), shape, request, rules);
  auto next = grid.begin();
  for (Position i = 0; i < matrix.rows(); ++i) {
    for (Position j = 0; j < matrix.cols(); ++j) matrix(i, j) = *next++;
  }
  return summary;
}

}  // namespace tenfill
