#include "methods/nuclear/tucker_fit.hpp"

#include <cmath>
#include <numeric>

#include "kernels/nuclear/cellwise.hpp"
#include "kernels/scratch.hpp"

namespace tenfill {
namespace {

constexpr auto kAsIs = Transpose::no;
constexpr auto kTurned = Transpose::yes;

/// The place of the term for this working axis. A matrix has one term for both.
std::size_t term_of(const NuclearProblem& problem, std::size_t axis) {
  const auto found = std::ranges::find(problem.terms, axis, &NormTerm::axis);
  return found == problem.terms.end() ? 0 : found - problem.terms.begin();
}

/// The grid times a matrix along an axis, in float64.
template <class T>
Buffer<double> grid_times(const Shape& shape, std::size_t axis, ConstMatrix<double> matrix,
                          const T* grid) {
  const auto rows = buffer_of<T>(matrix.data, matrix.rows * matrix.cols);
  Buffer<T> result(cell_count(shape) / matrix.cols * matrix.rows);
  axis_product<T>(shape, axis, {rows.data(), matrix.rows, matrix.cols}, grid, result.data());
  return buffer_of<double>(result.data(), result.size());
}

std::size_t tucker_parts(const NuclearProblem& problem) {
  return parts_for(20.0 * static_cast<double>(problem.cells()));
}

}  // namespace

template <class T>
Shape low_ranks(const NuclearProblem& problem, std::span<const Shrinker<T>> shrinkers) {
  const Shape& shape = problem.shape;
  if (problem.terms.size() != shape.size() && shape.size() > 2) return {};
  Shape ranks;
  double freedom = 0;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    ranks.push_back(shrinkers[term_of(problem, n)].rank());
    freedom += static_cast<double>(ranks[n] * (shape[n] - ranks[n]));
  }
  freedom += static_cast<double>(cell_count(ranks));
  const bool settled = 2 * freedom < static_cast<double>(problem.data.count());
  // The fit holds about four arrays of the last rank's share of the grid, in float64.
  const bool small =
      problem.cells() < (1 << 20) || 5 * sizeof(double) * ranks.back() <= sizeof(T) * shape.back();
  return cell_count(ranks) > 0 && settled && small && 2 * ranks.back() <= shape.back() ? ranks
                                                                                       : Shape();
}

template <class T>
typename TuckerFit<T>::Small TuckerFit<T>::Small::times(std::size_t axis,
                                                        ConstMatrix<double> matrix) const {
  Small result{shape, Buffer<double>(cells.size() / matrix.cols * matrix.rows)};
  result.shape[axis] = matrix.rows;
  axis_product<double>(shape, axis, matrix, cells.data(), result.cells.data());
  return result;
}

template <class T>
TuckerFit<T>::TuckerFit(const NuclearProblem& problem, NuclearGrid<T>& grid,
                        std::span<const Shrinker<T>> shrinkers)
    : problem_(problem), grid_(grid), last_(problem.shape.size() - 1) {
  for (std::size_t n = 0; n <= last_; ++n) {
    const Shrinker<T>& shrinker = shrinkers[term_of(problem, n)];
    const auto basis = shrinker.basis();
    if (n == last_ && shrinker.unfolding().inner > 1) {
      // These are the vectors of the unfolding's other side.
      factors_.push_back(grid_times(shrinker.unfolding().shape(), 1, basis, grid.x.data()));
      orthonormalise(factor(n));
    } else {
      factors_.push_back(buffer_of<double>(basis.data, basis.rows * basis.cols));
    }
  }
  residual_ = {problem.shape, grid_times(problem.shape, last_, factor(last_), grid.x.data())};
  residual_.shape[last_] = factor(last_).rows;
  core_ = projected(residual_, last_);
}

template <class T>
MatrixView<double> TuckerFit<T>::factor(std::size_t axis) {
  const std::size_t length = problem_.shape[axis];
  return {factors_[axis].data(), factors_[axis].size() / length, length};
}

template <class T>
typename TuckerFit<T>::Small TuckerFit<T>::projected(const Small& tensor, std::size_t skipped) {
  std::optional<Small> result;
  for (std::size_t n = 0; n < last_; ++n) {
    if (n != skipped) result = (result ? *result : tensor).times(n, factor(n));
  }
  return result ? std::move(*result) : Small{tensor.shape, tensor.cells};
}

template <class T>
template <class Use>
void TuckerFit<T>::for_each_block(const Use& use) {
  Small expanded = core_;
  for (std::size_t n = last_; n-- > 0;) {
    const auto rows = factor(n);
    Buffer<double> columns(rows.rows * rows.cols);
    copy_matrix(Strided<double>(rows, kTurned), columns.data(), rows.rows);
    expanded = expanded.times(n, {columns.data(), rows.cols, rows.rows});
  }
  const auto last = factor(last_);
  const std::size_t block = std::max<std::size_t>(4096 / last.cols, 12);
  share_range(problem_.cells() / last.cols, tucker_parts(problem_),
              [&](std::size_t part, std::size_t first, std::size_t count) {
                Buffer<double> values(std::min(block, count) * last.cols);
                for (const std::size_t end = first + count; first < end; first += block) {
                  const MatrixView<double> rows{&expanded.cells[first * last.rows],
                                                std::min(block, end - first), last.rows};
                  const MatrixView<double> predicted{values.data(), rows.rows, last.cols};
                  compute(Product<double>{{rows}, {last}, predicted});
                  use(part, first, rows, predicted);
                }
              });
}

template <class T>
double TuckerFit<T>::measure() {
  const auto last = factor(last_);
  const std::size_t size = last.rows * last.cols;
  const auto known_residual = cellwise<T>().known_residual;
  Buffer<double> columns(size);
  copy_matrix(Strided<double>(last, kTurned), columns.data(), last.rows);
  std::vector<double> squares(tucker_parts(problem_), 0);
  std::vector<Buffer<double>> gradients(squares.size());
  for_each_block(
      [&](std::size_t part, std::size_t row, MatrixView<double> rows, MatrixView<double> block) {
        if (gradients[part].empty()) gradients[part].assign(size, 0);
        const std::size_t at = row * last.cols;
        squares[part] +=
            known_residual(block.data, &grid_.x[at], &grid_.known[at], block.rows * block.cols);
        compute(Product<double>{{block},
                                {{columns.data(), last.cols, last.rows}},
                                {&residual_.cells[row * last.rows], block.rows, last.rows}});
        compute(Product<double>{
            {rows, kTurned}, {block}, {gradients[part].data(), last.rows, last.cols}, 1, 1});
      });
  last_gradient_.assign(size, 0);
  for (const auto& gradient : gradients) {
    for (std::size_t at = 0; at < gradient.size(); ++at) last_gradient_[at] += gradient[at];
  }
  cost_before_ = cost_;
  cost_ = std::accumulate(squares.begin(), squares.end(), 0.0) / 2;
  return std::sqrt(2 * cost_ / static_cast<double>(problem_.data.count()));
}

template <class T>
double TuckerFit<T>::precondition(std::size_t axis, Buffer<double>& gradient) {
  const auto basis = factor(axis);
  const std::size_t rank = basis.rows;
  const MatrixView<double> rows{gradient.data(), rank, basis.cols};
  Buffer<double> numbers(rank * rank);
  const MatrixView<double> square{numbers.data(), rank, rank};
  // What lies within the factor's span is the core's to change.
  multiply<double>(rows, kAsIs, basis, kTurned, square);
  multiply<double>(square, kAsIs, basis, kAsIs, rows, -1, 1);

  // The damping keeps a component that is no larger than the residual from being thrown about.
  axis_gram(core_.shape, axis, core_.cells.data(), square);
  const double share =
      static_cast<double>(problem_.data.count()) / static_cast<double>(problem_.cells());
  for (std::size_t r = 0; r < rank; ++r) square(r, r) += 0.01 * 2 * cost_ / share;
  Buffer<double> direction(gradient.size(), 0);
  if (invert_positive(square))
    multiply<double>(square, kAsIs, rows, kAsIs, {direction.data(), rank, basis.cols});
  gradient.swap(direction);
  return std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0);
}

template <class T>
void TuckerFit<T>::descend() {
  // Barzilai and Borwein's step: the one that would have been best last time.
  const double expected =
      static_cast<double>(problem_.cells()) / static_cast<double>(problem_.data.count());
  const double curvature = 2 * (step_ * slope_ - (cost_before_ - cost_));
  step_ = curvature > 0 && step_ > 0 ? std::min(step_ * step_ * slope_ / curvature, 4 * expected)
                                     : expected;

  const Small core_step = projected(residual_, last_);
  slope_ = std::inner_product(core_step.cells.begin(), core_step.cells.end(),
                              core_step.cells.begin(), 0.0);
  std::vector<Buffer<double>> moves(last_ + 1);
  for (std::size_t n = 0; n < last_; ++n) {
    moves[n].resize(factors_[n].size());
    axis_cross<double>(core_.shape, n, core_.cells.data(), projected(residual_, n).cells.data(),
                       {moves[n].data(), factor(n).rows, factor(n).cols});
  }
  moves[last_] = std::move(last_gradient_);
  for (std::size_t n = 0; n <= last_; ++n) slope_ += precondition(n, moves[n]);

  for (std::size_t at = 0; at < core_.cells.size(); ++at)
    core_.cells[at] += step_ * core_step.cells[at];
  for (std::size_t n = 0; n <= last_; ++n) {
    const auto basis = factor(n);
    Buffer<double>& moved = moves[n];
    for (std::size_t at = 0; at < moved.size(); ++at)
      basis.data[at] = moved[at] = basis.data[at] + step_ * moved[at];
    orthonormalise(basis);
    Buffer<double> change(basis.rows * basis.rows);
    const MatrixView<double> square{change.data(), basis.rows, basis.rows};
    multiply<double>(basis, kAsIs, {moved.data(), basis.rows, basis.cols}, kTurned, square);
    core_ = core_.times(n, square);
  }
}

template <class T>
bool TuckerFit<T>::drop_faint_components() {
  std::vector<Buffer<double>> vectors;
  std::vector<std::vector<double>> squares;
  double faintest = std::numeric_limits<double>::infinity();
  for (std::size_t n = 0; n <= last_; ++n) {
    const std::size_t rank = core_.shape[n];
    const MatrixView<double> gram{vectors.emplace_back(rank * rank).data(), rank, rank};
    axis_gram(core_.shape, n, core_.cells.data(), gram);
    symmetric_eigen<double>(gram, squares.emplace_back(rank));
    faintest = std::min(faintest, squares[n].back());
  }
  // Singular values under 2 % of the largest, and within ten times the least.
  const double largest = squares[0].front();
  const double limit = std::min(4e-4 * largest, std::max(100 * faintest, 1e-14 * largest));
  if (!(faintest < limit)) return false;
  for (std::size_t n = 0; n <= last_; ++n) {
    const auto kept =
        std::ranges::count_if(squares[n], [&](double square) { return square >= limit; });
    const MatrixView<double> turn{vectors[n].data(), std::max<std::size_t>(kept, 1),
                                  core_.shape[n]};
    Buffer<double> turned(turn.rows * problem_.shape[n]);
    multiply<double>(turn, kAsIs, factor(n), kAsIs, {turned.data(), turn.rows, problem_.shape[n]});
    factors_[n] = std::move(turned);
    core_ = core_.times(n, turn);
  }
  residual_.shape[last_] = core_.shape[last_];
  residual_.cells.resize(cell_count(residual_.shape));
  step_ = 0;
  return true;
}

template <class T>
void TuckerFit<T>::write() {
  for_each_block([&](std::size_t, std::size_t row, MatrixView<double>, MatrixView<double> block) {
    std::copy_n(block.data, block.rows * block.cols, &grid_.x[row * block.cols]);
  });
}

template class TuckerFit<float>;
template class TuckerFit<double>;
template Shape low_ranks(const NuclearProblem&, std::span<const Shrinker<float>>);
template Shape low_ranks(const NuclearProblem&, std::span<const Shrinker<double>>);

}  // namespace tenfill
