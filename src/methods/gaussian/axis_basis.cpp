#include "methods/gaussian/axis_basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Keeps variances within what float32 can tell apart.
constexpr double kLeastVariance = 1e-7;

/// Replaces each value by the mean of its band of frequencies.
void average_over_bands(std::vector<double>& values) {
  const auto edges = band_edges(values.size(), 1.3);
  for (std::size_t band = 0; band + 1 < edges.size(); ++band) {
    const std::span part(values.data() + edges[band], edges[band + 1] - edges[band]);
    std::ranges::fill(part,
                      std::reduce(part.begin(), part.end()) / static_cast<double>(part.size()));
  }
}

Matrix<double> scaled(Matrix<double> matrix, std::span<const double> rows,
                      std::span<const double> cols) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) {
      matrix(i, j) *= (rows.empty() ? 1 : rows[i]) * (cols.empty() ? 1 : cols[j]);
    }
  }
  return matrix;
}

/// Vᵀ·diag(values)·V.
Matrix<double> from_spectrum(const Matrix<double>& vectors, std::span<const double> values) {
  return product(vectors, Transpose::yes, scaled(vectors, values, {}), Transpose::no);
}

Matrix<double> inverse_of(Matrix<double> matrix) {
  if (!invert_positive(matrix.view())) throw FitError("the fit diverged");
  return matrix;
}

/// Rounding would else choose each vector's sign, and with it the draws.
void settle_signs(Matrix<double>& vectors) {
  std::vector<double> way(vectors.cols());
  for (std::size_t i = 0; i < way.size(); ++i) way[i] = std::sin(static_cast<double>(i * i + 1));
  for (std::size_t k = 0; k < vectors.rows(); ++k) {
    const std::span vector(&vectors(k, 0), way.size());
    if (std::inner_product(way.begin(), way.end(), vector.begin(), 0.0) > 0) continue;
    for (double& entry : vector) entry = -entry;
  }
}

void normalise_variances(std::vector<double>& variances) {
  const double mean =
      std::reduce(variances.begin(), variances.end()) / static_cast<double>(variances.size());
  for (double& variance : variances) variance = mean > 0 ? variance / mean : 1;
  for (double& variance : variances) variance = std::max(variance, kLeastVariance);
}

}  // namespace

std::vector<std::size_t> band_edges(std::size_t size, double growth) {
  std::vector<std::size_t> edges{0};
  while (edges.back() < size) {
    const auto grown =
        static_cast<std::size_t>(std::lround(growth * static_cast<double>(edges.back())));
    edges.push_back(std::clamp(grown, edges.back() + 1, size));
  }
  return edges;
}

AxisBasis::AxisBasis(std::size_t size, Kind kind, double shrinkage, bool scales)
    : kind_(kind), shrinkage_(shrinkage), scales_(scales), variances_(size, 1) {
  if (kind == Kind::independent) return;
  vectors_ = cosines_ = cosine_basis(size);
  prior_scales_.assign(size, 1);
  basis_ = ops::Basis::cosines(size);
}

void AxisBasis::go_on_from(const AxisBasis& earlier) {
  if (earlier.kind_ != kind_ || earlier.variances_.size() != variances_.size()) return;
  const double shrinkage = shrinkage_;
  *this = earlier;
  shrinkage_ = shrinkage;
}

std::vector<double> AxisBasis::variances(double power) const {
  std::vector<double> powers = variances_;
  for (double& value : powers) value = std::pow(value, power);
  return powers;
}

void AxisBasis::learn(const Shape& shape, std::size_t axis, double power, Floats& white,
                      Floats& spare) {
  const std::size_t size = shape[axis];
  const std::vector<double> before = variances(power / 2);
  if (kind_ == Kind::learned) {
    const Matrix<double> gram = ops::mode_gram(shape, axis, white, Summing::quick);
    const Matrix<double> undo = scaled(vectors_, before, {});
    learn_covariance(product(undo, Transpose::yes,
                             product(gram, Transpose::no, undo, Transpose::no), Transpose::no));
    const auto turn =
        product(scaled(vectors_, variances(-power / 2), {}), Transpose::no, undo, Transpose::yes);
    ops::mode_product(shape, axis, turn.to<float>(), white, spare);
    std::swap(white, spare);
    return;
  }
  ops::multiply(spare, white, white);
  std::vector<double> squares = ops::slice_sums(shape, axis, spare);
  for (std::size_t i = 0; i < size; ++i) squares[i] *= before[i] * before[i];
  learn_variances(squares, static_cast<double>(white.size()) / static_cast<double>(size));
  std::vector<std::vector<double>> factors;
  for (const std::size_t length : shape) factors.emplace_back(length, 1);
  std::ranges::transform(before, variances(power / 2), factors[axis].begin(), std::divides());
  ops::scale_by_axes(white, factors);
}

void AxisBasis::learn_variances(const std::vector<double>& squares, double count) {
  constexpr double kPriorCells = 8;
  variances_ = squares;
  if (kind_ == Kind::stationary) average_over_bands(variances_);
  normalise_variances(variances_);
  if (kind_ == Kind::stationary) return;
  for (double& variance : variances_) {
    variance = scales_ ? (count * variance + kPriorCells) / (count + kPriorCells) : 1;
  }
}

// The prior is the mean of an inverse-Wishart distribution, fitted by maximum likelihood. That fits
// it to the precision, so it follows the noise floor and leaves the strong directions unbent.
Matrix<double> AxisBasis::next_prior() {
  const std::size_t size = variances_.size();
  const auto seen = product(cosines_, Transpose::no,
                            scaled(precision_, prior_scales_, prior_scales_), Transpose::no);
  std::vector<double> spectrum(size);
  for (std::size_t k = 0; k < size; ++k) {
    spectrum[k] = std::inner_product(&seen(k, 0), &seen(k, 0) + size, &cosines_(k, 0), 0.0);
  }
  average_over_bands(spectrum);
  for (double& value : spectrum) value = 1 / value;
  const Matrix<double> stationary = from_spectrum(cosines_, spectrum);
  const std::vector<double> old = prior_scales_;
  for (std::size_t i = 0; scales_ && i < size; ++i) {
    double pull = 0;
    for (std::size_t j = 0; j < size; ++j) pull += stationary(i, j) * precision_(i, j) * old[j];
    prior_scales_[i] = std::sqrt(old[i] / std::max(pull, 0.2 / old[i]));
  }
  return scaled(stationary, prior_scales_, prior_scales_);
}

void AxisBasis::learn_covariance(Matrix<double> gram) {
  const double level = gram.mean_diagonal();
  if (level == 0) return;
  gram.scale((1 - shrinkage_) / level);
  gram.add_to_diagonal(kLeastVariance);
  const bool first = precision_.rows() == 0;
  Matrix<double> covariance = gram;
  covariance.add_to_diagonal(0.1 * shrinkage_);
  for (int round = 0; round < (first ? 4 : 2); ++round) {
    if (first || round > 0) precision_ = inverse_of(covariance);
    covariance = next_prior();
    covariance.mix(shrinkage_, 1, gram);
  }
  vectors_ = std::move(covariance);
  symmetric_eigen<double>(vectors_.view(), variances_);
  settle_signs(vectors_);
  for (double& variance : variances_) variance = std::max(variance, kLeastVariance);
  precision_ = from_spectrum(vectors_, variances(-1));
  normalise_variances(variances_);
  basis_ = ops::Basis(vectors_.to<float>());
}

}  // namespace tenfill
