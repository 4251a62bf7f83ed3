#include "methods/factor/bayes/compress.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tenfill::factor {
namespace {

/// In float64: a Gram matrix squares the condition number, and the columns may be nearly equal.
struct Doubles {
  Doubles(std::size_t rows, std::size_t cols)
      : numbers(rows * cols, 0), view{numbers.data(), rows, cols} {}

  std::vector<double> numbers;
  MatrixView<double> view;
};

Doubles product(ConstMatrix<double> a, ConstMatrix<double> b, Transpose turn_b = Transpose::no) {
  Doubles c(a.rows, turn_b == Transpose::yes ? b.rows : b.cols);
  multiply<double>(a, Transpose::no, b, turn_b, c.view);
  return c;
}

/// Calls `use` with each run of rows in float64, and the number of its first row.
template <class Use>
void for_runs(MatrixView<float> matrix, Use use) {
  constexpr std::size_t kRun = 1024;
  Doubles run(std::min(kRun, matrix.rows), matrix.cols);
  for (std::size_t first = 0; first < matrix.rows; first += kRun) {
    run.view.rows = std::min(kRun, matrix.rows - first);
    for (std::size_t i = 0; i < run.view.rows; ++i) {
      std::copy_n(&matrix(first + i, 0), matrix.cols, &run.view(i, 0));
    }
    use(run.view, first);
  }
}

Doubles gram_of(MatrixView<float> matrix) {
  Doubles gram(matrix.cols, matrix.cols);
  for_runs(matrix, [&](MatrixView<double> run, std::size_t /*first*/) {
    multiply<double>(run, Transpose::yes, run, Transpose::no, gram.view, 1, 1);
  });
  return gram;
}

/// Replaces the first columns by matrix·turnᵀ.
void turn_columns(MatrixView<float> matrix, ConstMatrix<double> turn) {
  for_runs(matrix, [&](MatrixView<double> run, std::size_t first) {
    const Doubles turned = product(run, turn, Transpose::yes);
    for (std::size_t i = 0; i < run.rows; ++i) {
      std::copy_n(&turned.view(i, 0), turn.rows, &matrix(first + i, 0));
    }
  });
}

/// Leaves the eigenvectors that matter in `matrix`, at most `most`, and gives their values.
std::vector<double> leading_eigen(Doubles& matrix, std::size_t most) {
  std::vector<double> values(matrix.view.rows);
  symmetric_eigen<double>(matrix.view, values);
  const double least = 1e-14 * values.front();
  const auto small = std::ranges::find_if(values, [&](double value) { return value <= least; });
  values.resize(std::clamp<std::size_t>(static_cast<std::size_t>(small - values.begin()), 1, most));
  matrix.view.rows = values.size();
  return values;
}

}  // namespace

// With bᵀ·b = Vᵀ·S·V, the columns of b·Vᵀ·S^−½ are orthonormal, and a·Vᵀ·S^½ goes with them. The
// principal components of that are then the singular vectors of the product.
std::size_t compress_product(MatrixView<float> a, MatrixView<float> b, std::size_t rank) {
  Doubles to_b = gram_of(b);
  const std::vector<double> values = leading_eigen(to_b, b.cols);
  Doubles to_a(values.size(), b.cols);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double length = std::sqrt(std::max(values[k], 1e-60));
    for (std::size_t j = 0; j < b.cols; ++j) {
      to_a.view(k, j) = to_b.view(k, j) * length;
      to_b.view(k, j) /= length;
    }
  }
  Doubles components = product(product(to_a.view, gram_of(a).view).view, to_a.view, Transpose::yes);
  const std::size_t kept = leading_eigen(components, rank).size();
  turn_columns(a, product(components.view, to_a.view).view);
  turn_columns(b, product(components.view, to_b.view).view);
  return kept;
}

}  // namespace tenfill::factor
