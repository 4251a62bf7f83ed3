#include "methods/factor/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/sparse/row_tasks.hpp"
#include "kernels/sparse/sigmoid.hpp"
#include "methods/factor/row_algebra.hpp"

namespace tenfill::factor {
namespace {

/// Calls `use` with each row of an axis, from many threads.
template <class Use>
void for_each_row(const CellList& list, std::size_t axis, Use use) {
  sparse::for_blocks(list.shape()[axis], sparse::kRowBlock,
                     [&](std::size_t first, std::size_t end) {
                       for (std::size_t i = first; i < end; ++i) use(i);
                     });
}

}  // namespace

Descent::Descent(Penalised& fit, bool sigmoid)
    : fit_(fit), sigmoid_(sigmoid), x_(fit.model.matrices) {
  for (FactorMatrix& x : x_) {
    move_.emplace_back(x.rows(), x.columns());
    for (std::size_t i = 0; sigmoid && i < x.rows(); ++i) {
      for (float& entry : std::span(x.row(i), x.columns())) {
        const float inside = std::clamp(entry, 1e-6F, 0.99F);
        entry = std::log(inside / (1 - inside));
      }
    }
  }
  downhill_ = next_downhill_ = move_;
  place();
  squares_ = evaluate(downhill_);
  fit_.cost = squares_ / 2 + fit_.penalty.cost();
}

double Descent::evaluate(std::vector<FactorMatrix>& downhill) {
  double squares = 0;
  const float bend = sigmoid_ ? 1 : 0;
  for (std::size_t n = 0; n < x_.size(); ++n) {
    squares = fit_.engine.sum(n, sparse::Sums::descent, [&](const sparse::RowSums& sums) {
      std::array<float, kMostColumns> precision;
      std::array<float, kMostColumns> mean;
      fit_.penalty.describe(n, sums.row, precision.data(), mean.data());
      const float* row = fit_.model.matrices[n].row(sums.row);
      float* out = downhill[n].row(sums.row);
      const float counts = fit_.list.by(n).count(sums.row) > 0 ? 1 : 0;
#pragma omp simd
      for (std::size_t r = 0; r < x_[n].columns(); ++r) {
        const float slope = bend * row[r] * (1 - row[r]) + (1 - bend);
        out[r] = counts * slope * (sums.descent[r] - precision[r] * (row[r] - mean[r]));
      }
    });
  }
  return squares;
}

void Descent::place() {
  for (std::size_t n = 0; n < x_.size(); ++n) {
    FactorMatrix& entries = fit_.model.matrices[n];
    sparse::for_blocks(entries.rows(), sparse::kRowBlock, [&](std::size_t first, std::size_t end) {
      std::transform(x_[n].row(first), x_[n].row(end), move_[n].row(first), entries.row(first),
                     std::plus());
      if (sigmoid_) sparse::apply_sigmoid(entries, first, end);
    });
  }
}

void Descent::accept() {
  for (std::size_t n = 0; n < x_.size(); ++n) {
    std::ranges::transform(x_[n].all(), move_[n].all(), x_[n].row(0), std::plus());
  }
  std::swap(downhill_, next_downhill_);
}

std::vector<double> Descent::typical_squares() const {
  const std::size_t rank = x_.front().columns();
  std::vector<std::vector<double>> columns;
  for (std::size_t m = 0; m < x_.size(); ++m) {
    const auto add = [&](std::size_t first, std::size_t end, float* sums) {
      for (std::size_t i = first; i < end; ++i) {
        const float* row = fit_.model.matrices[m].row(i);
        const float share =
            static_cast<float>(fit_.list.by(m).count(i)) / static_cast<float>(fit_.list.count());
#pragma omp simd
        for (std::size_t r = 0; r < rank; ++r) sums[r] += share * row[r] * row[r];
      }
    };
    columns.push_back(sum_blocks(fit_.list.shape()[m], rank, add));
  }
  std::vector<double> squares(x_.size(), 0);
  for (std::size_t n = 0; n < x_.size(); ++n) {
    for (std::size_t r = 0; r < rank; ++r) {
      double product = 1;
      for (std::size_t m = 0; m < x_.size(); ++m) product *= m == n ? 1 : columns[m][r];
      squares[n] += product;
    }
  }
  return squares;
}

void Descent::aim(double step, float keep, bool scaled) {
  // A sigmoid is flat beyond this, and an x that ran off would not come back.
  constexpr float kLongest = 30;
  const std::vector<double> typical = scaled ? typical_squares() : std::vector<double>();
  for (std::size_t n = 0; n < x_.size(); ++n) {
    const std::size_t rank = x_[n].columns();
    for_each_row(fit_.list, n, [&](std::size_t i) {
      double curvature = 1;
      if (scaled) {
        const float* row = fit_.model.matrices[n].row(i);
        float slopes = 0;
#pragma omp simd reduction(+ : slopes)
        for (std::size_t r = 0; r < rank; ++r)
          slopes += row[r] * row[r] * (1 - row[r]) * (1 - row[r]);
        curvature = static_cast<double>(fit_.list.by(n).count(i)) * typical[n] +
                    fit_.penalty.precision(n, i) + 1e-12;
        if (sigmoid_) curvature *= slopes / static_cast<float>(rank) + 1e-6;
      }
      const auto length = static_cast<float>(std::min(step / curvature, 1e20));
      float* move = move_[n].row(i);
      const float* downhill = downhill_[n].row(i);
#pragma omp simd
      for (std::size_t r = 0; r < rank; ++r) {
        move[r] = std::min(std::max(keep * move[r] + length * downhill[r], -kLongest), kLongest);
      }
    });
  }
}

Step Descent::plain_step(double step) {
  aim(step, 0, false);
  place();
  squares_ = evaluate(next_downhill_);
  accept();
  return fit_.report(squares_);
}

Step Descent::searched_step() {
  constexpr float kMomentum = 0.85F;
  constexpr int kMostTries = 30;
  for (int tries = 0; tries <= kMostTries; ++tries) {
    // The last try stays where it is.
    aim(tries < kMostTries ? length_ : 0, tries == 0 ? kMomentum : 0, true);
    place();
    const double squares = evaluate(next_downhill_);
    if (squares / 2 + fit_.penalty.cost() <= fit_.cost || tries == kMostTries) {
      squares_ = squares;
      break;
    }
    length_ /= 2;
  }
  length_ = std::max(length_ * 1.05, 1e-6);
  accept();
  return fit_.report(squares_);
}

}  // namespace tenfill::factor
