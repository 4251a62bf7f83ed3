#include "methods/gaussian/autoregression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Keeps a constant sensor, or two that are the same, from having an infinite precision.
constexpr double kLeastNoise = 1e-6;

void factorise(Matrix<double>& matrix) {
  if (!cholesky(matrix.view())) throw FitError("the fit diverged");
}

/// Takes from each of `filter`'s `rows` the ridge regression of its output on the `inputs`.
void regress_out(const Matrix<double>& gram, std::span<const std::size_t> rows,
                 std::span<const std::size_t> inputs, double ridge, const Matrix<double>& moments,
                 Matrix<double>& filter) {
  Matrix<double> normal = gram.pick(inputs, inputs);
  normal.add_to_diagonal(ridge);
  factorise(normal);
  Matrix<double> slopes = moments.pick(rows, inputs);
  cholesky_solve<double>(normal.view(), slopes.view());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < inputs.size(); ++j) filter(rows[i], inputs[j]) -= slopes(i, j);
  }
}

/// The matrix [I, −A₁, −A₂, …] that turns the lagged values into the noise.
Matrix<double> noise_filter(const Matrix<double>& gram, std::size_t sensors, double ridge) {
  Matrix<double> filter(sensors, gram.cols());
  for (std::size_t s = 0; s < sensors; ++s) {
    filter(s, s) = 1;
    std::vector<std::size_t> own_past;
    for (std::size_t j = sensors + s; j < gram.cols(); j += sensors) own_past.push_back(j);
    regress_out(gram, {&s, 1}, own_past, 0.02 * ridge + kLeastNoise, gram, filter);
  }
  std::vector<std::size_t> all(gram.cols());
  std::iota(all.begin(), all.end(), 0);
  regress_out(gram, std::span(all).first(sensors), std::span(all).subspan(sensors),
              ridge + kLeastNoise, product(filter, Transpose::no, gram, Transpose::no), filter);
  return filter;
}

void scale_columns(Matrix<float>& matrix, std::span<const float> factors) {
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    scale_cells({&matrix(row, 0), matrix.cols()}, factors);
  }
}

Field square_roots(Field values) {
  for (float& value : values) value = std::sqrt(value);
  return values;
}

}  // namespace

Autoregression::Autoregression(std::size_t sensors, std::size_t steps,
                               std::vector<std::size_t> lags)
    : sensors_(sensors),
      steps_(steps),
      lags_(std::move(lags)),
      weights_(steps - lags_.back(), 1.0F),
      noise_(sensors, weights_.size()) {
  lags_.insert(lags_.begin(), 0);
}

Matrix<double> Autoregression::lagged_gram(const Field& grid) const {
  constexpr std::size_t kBlock = 512;
  const std::size_t width = sensors_ * lags_.size();
  const Field roots = square_roots(weights_);
  Matrix<double> gram(width, width);
  Matrix<double> block(width, kBlock);
  for (std::size_t from = 0; from < roots.size(); from += kBlock) {
    const std::size_t count = std::min(kBlock, roots.size() - from);
    for (std::size_t row = 0; row < width; ++row) {
      const float* series = &lagged(grid.data(), lags_[row / sensors_])(row % sensors_, from);
      for (std::size_t t = 0; t < count; ++t) block(row, t) = series[t] * roots[from + t];
    }
    const MatrixView<const double> part{&block(0, 0), width, count, kBlock};
    multiply<double>(part, Transpose::no, part, Transpose::yes, gram.view(),
                     1 / static_cast<double>(roots.size()), 1);
  }
  return gram;
}

void Autoregression::learn(const Field& grid, double ridge, double tails) {
  if (tails > 0 && !filters_.empty()) weigh_steps(grid, tails);
  const Matrix<double> gram = lagged_gram(grid);
  // The ridge is a prior, so it counts for less the more steps there are to each coefficient.
  const double crowding = static_cast<double>(gram.rows()) / static_cast<double>(weights_.size());
  const Matrix<double> filter = noise_filter(gram, sensors_, ridge * crowding);
  Matrix<double> root = product(product(filter, Transpose::no, gram, Transpose::no), Transpose::no,
                                filter, Transpose::yes);
  const double shrinkage = static_cast<double>(sensors_) / static_cast<double>(weights_.size());
  for (std::size_t s = 0; s < sensors_; ++s)
    root(s, s) = (root(s, s) + kLeastNoise) * (1 + shrinkage);
  // The variances stay as they were, or the draws would inflate them sweep by sweep.
  root.scale(1 / (1 + shrinkage));
  if (!invert_positive(root.view())) throw FitError("the fit diverged");
  factorise(root);
  const Matrix<double> white = product(root, Transpose::yes, filter, Transpose::no);
  filters_.assign(lags_.size(), Matrix<float>(sensors_, sensors_));
  for (std::size_t i = 0; i < sensors_; ++i) {
    for (std::size_t j = 0; j < white.cols(); ++j) {
      filters_[j / sensors_](i, j % sensors_) = static_cast<float>(white(i, j));
    }
  }
}

void Autoregression::weigh_steps(const Field& grid, double tails) {
  whiten(grid);
  Field sizes(weights_.size(), 0.0F);
  for (std::size_t s = 0; s < sensors_; ++s) {
    for (std::size_t t = 0; t < sizes.size(); ++t) sizes[t] += noise_(s, t) * noise_(s, t);
  }
  // Wild steps come in spells, so each step borrows from those beside it.
  constexpr std::size_t kReach = 2;
  double total = 0;
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    const std::size_t from = t - std::min(t, kReach);
    const std::size_t to = std::min(sizes.size(), t + kReach + 1);
    const double size = std::reduce(&sizes[from], sizes.data() + to, 0.0) /
                        static_cast<double>((to - from) * sensors_);
    total += weights_[t] = static_cast<float>((tails + 1) / (tails + size));
  }
  for (float& weight : weights_)
    weight *= static_cast<float>(static_cast<double>(sizes.size()) / total);
}

void Autoregression::whiten(const Field& grid) {
  for (std::size_t l = 0; l < lags_.size(); ++l) {
    multiply<float>(filters_[l].view(), Transpose::no, lagged(grid.data(), lags_[l]), Transpose::no,
                    noise_.view(), 1, l == 0 ? 0 : 1);
  }
}

void Autoregression::spread_noise(Field& out) {
  std::ranges::fill(out, 0.0F);
  for (std::size_t l = 0; l < lags_.size(); ++l) {
    multiply<float>(filters_[l].view(), Transpose::yes, noise_.view(), Transpose::no,
                    lagged(out.data(), lags_[l]), 1, 1);
  }
}

void Autoregression::apply_precision(const Field& in, Field& out) {
  whiten(in);
  scale_columns(noise_, weights_);
  spread_noise(out);
  for (std::size_t s = 0; s < sensors_; ++s) {
    add_scaled({&out[s * steps_], lags_.back()}, 1, {&in[s * steps_], lags_.back()});
  }
}

void Autoregression::colour(const Field& white, Field& out) {
  for (std::size_t s = 0; s < sensors_; ++s) {
    std::copy_n(&lagged(white.data(), 0)(s, 0), weights_.size(), &noise_(s, 0));
  }
  scale_columns(noise_, square_roots(weights_));
  spread_noise(out);
  for (std::size_t s = 0; s < sensors_; ++s) {
    add_scaled({&out[s * steps_], lags_.back()}, 1, {&white[s * steps_], lags_.back()});
  }
}

void Autoregression::diagonal(Field& out) const {
  std::ranges::fill(out, 0.0F);
  for (std::size_t s = 0; s < sensors_; ++s) {
    std::fill_n(&out[s * steps_], lags_.back(), 1.0F);
    for (std::size_t l = 0; l < lags_.size(); ++l) {
      double squares = 0;
      for (std::size_t i = 0; i < sensors_; ++i) squares += std::pow(filters_[l](i, s), 2);
      add_scaled({&lagged(out.data(), lags_[l])(s, 0), weights_.size()}, squares, weights_);
    }
  }
}

}  // namespace tenfill
