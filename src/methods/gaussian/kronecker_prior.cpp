#include "methods/gaussian/kronecker_prior.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/axis_product.hpp"

namespace tenfill {
namespace {

/// Which indices of an axis lie in each of its bands, one band a row.
Matrix<float> band_members(const AxisBasis& basis) {
  const std::size_t size = basis.variances().size();
  const auto edges = basis.kind() == AxisBasis::Kind::independent
                         ? std::vector<std::size_t>{0, size}
                     : basis.kind() == AxisBasis::Kind::stationary ? band_edges(size, 1.4)
                                                                   : band_edges(size, 2);
  Matrix<float> members(edges.size() - 1, size);
  for (std::size_t band = 0; band < members.rows(); ++band) {
    for (std::size_t i = edges[band]; i < edges[band + 1]; ++i) members(band, i) = 1;
  }
  return members;
}

void multiply_along(Shape& shape, std::size_t axis, const Matrix<float>& matrix, Field& grid) {
  Field result(grid.size() / shape[axis] * matrix.rows());
  axis_product<float>(shape, axis, matrix.view(), grid.data(), result.data());
  shape[axis] = matrix.rows();
  grid = std::move(result);
}

std::vector<float> sorted_sample(const Field& values) {
  constexpr std::size_t kSample = 2000;
  Random random(0);
  std::vector<float> sample(kSample);
  for (float& value : sample) value = values[random.below(values.size())];
  std::ranges::sort(sample);
  return sample;
}

/// The precision that, added to every cell, holds the grid as firmly as observing a scattered share
/// of its cells does (the coherent-potential approximation).
double pinning_precision(const Field& precisions, double observed) {
  const auto sample = sorted_sample(precisions);
  double pin = sample[sample.size() / 2];
  for (int round = 0; round < 30; ++round) {
    double held = 0;
    for (const double precision : sample) held += pin / (precision + pin);
    pin *= observed * static_cast<double>(sample.size()) / held;
  }
  return pin;
}

}  // namespace

KroneckerPrior::KroneckerPrior(Shape shape, std::vector<AxisBasis> axes, double whitening)
    : shape_(std::move(shape)),
      axes_(std::move(axes)),
      whitening_(whitening),
      pinned_variances_(cell_count(shape_)),
      coefficients_(cell_count(shape_)),
      spare_(cell_count(shape_)) {}

void KroneckerPrior::transform(Towards towards, const Field& in, Field& out) {
  const float* from = in.data();
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    if (axes_[n].kind() == AxisBasis::Kind::independent) continue;
    const auto& matrix = towards == Towards::cells ? axes_[n].backward() : axes_[n].forward();
    axis_product<float>(shape_, n, matrix.view(), from, spare_.data());
    std::swap(spare_, out);
    from = out.data();
  }
  if (from != out.data()) out = in;
}

void KroneckerPrior::filter(const Field& gains, const Field& in, Field& out) {
  transform(Towards::coefficients, in, coefficients_);
  scale_cells(coefficients_, gains);
  transform(Towards::cells, coefficients_, out);
}

Field KroneckerPrior::axis_variances(double power) const {
  std::vector<std::vector<double>> factors;
  for (const AxisBasis& axis : axes_) factors.push_back(axis.variances(power));
  return outer_product(factors);
}

void KroneckerPrior::average_over_blocks(Field& values) const {
  Shape shape = shape_;
  std::vector<Matrix<float>> members;
  std::vector<std::vector<double>> widths(axes_.size());
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    const Matrix<float>& bands = members.emplace_back(band_members(axes_[n]));
    for (std::size_t band = 0; band < bands.rows(); ++band) {
      widths[n].push_back(
          static_cast<double>(std::count(&bands(band, 0), &bands(band, 0) + shape[n], 1)));
    }
    multiply_along(shape, n, bands, values);
  }
  // Half a cell of the overall mean keeps a block of one coefficient from vanishing by chance.
  const Field counts = outer_product(widths);
  double mean = 0;
  for (const double sum : values) mean += sum / static_cast<double>(coefficients_.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = static_cast<float>((values[k] + mean / 2) / (counts[k] + 0.5));
  }
  for (std::size_t n = axes_.size(); n-- > 0;) {
    multiply_along(shape, n, members[n].transposed(), values);
  }
}

void KroneckerPrior::learn(const Field& grid, double observed, bool first) {
  constexpr float kLeastVariance = 1e-11F;
  // Real gaps cluster, so they are held less firmly than scattered ones.
  constexpr double kPinShare = 0.15;
  Field& white = coefficients_;
  transform(Towards::coefficients, grid, white);
  scale_cells(white, axis_variances(-whitening_ / 2));
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    axes_[n].learn(shape_, n, whitening_, white, spare_);
  }
  Field variances = axis_variances(whitening_ - 1);
  scale_cells(variances, white);
  scale_cells(variances, white);
  average_over_blocks(variances);
  scale_cells(variances, axis_variances(1));

  float floor = kLeastVariance;
  if (first) floor += sorted_sample(variances)[1000] * static_cast<float>(1 / observed - 1);
  precisions_ = std::move(variances);
  for_each_cell(grid.size(),
                [floor, p = precisions_.data()](std::size_t k) { p[k] = 1 / (p[k] + floor); });
  const auto pin = static_cast<float>(kPinShare * pinning_precision(precisions_, observed));
  for_each_cell(grid.size(), [pin, p = precisions_.data(), v = pinned_variances_.data()](
                                 std::size_t k) { v[k] = 1 / (p[k] + pin); });
}

void KroneckerPrior::draw_force(Random& random, Field& out) {
  random.signs(coefficients_);
  for_each_cell(out.size(), [c = coefficients_.data(), p = precisions_.data()](std::size_t k) {
    c[k] *= std::sqrt(p[k]);
  });
  transform(Towards::cells, coefficients_, out);
}

}  // namespace tenfill
