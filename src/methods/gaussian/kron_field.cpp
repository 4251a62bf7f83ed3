#include "methods/gaussian/kron_field.hpp"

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

KronField::KronField(GapGrid& grid, std::vector<AxisBasis> axes, double whitening)
    : grid_(grid),
      axes_(std::move(axes)),
      whitening_(whitening),
      precisions_(grid.values().size()),
      pinned_variances_(precisions_.size()),
      spare_(precisions_.size()) {
  for (const AxisBasis& axis : axes_) shape_.push_back(axis.variances().size());
}

void KronField::transform(Towards towards, const Field& in, Field& out) {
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

void KronField::apply_precision(const Field& in, Field& out, Random* force) {
  transform(Towards::coefficients, in, out);
  scale_cells(out, precisions_);
  if (force != nullptr) {
    force->signs(spare_);
    for_each_cell(out.size(), [c = out.data(), sign = spare_.data(), p = precisions_.data()](
                                  std::size_t k) { c[k] += sign[k] * std::sqrt(p[k]); });
  }
  transform(Towards::cells, out, out);
}

void KronField::precondition(const Field& in, Field& out) {
  const auto pinned_covariance = [&](const Field& grid, Field& image) {
    transform(Towards::coefficients, grid, image);
    scale_cells(image, pinned_variances_);
    transform(Towards::cells, image, image);
  };
  grid_.map_gaps(pinned_covariance, in, out);
}

void KronField::scale_by_axes(Field& coefficients, double power) const {
  // The later axes make rows that are long enough for vectors, and the earlier ones scale each row.
  std::vector<std::vector<double>> early;
  std::vector<std::vector<double>> late;
  std::size_t rest = coefficients.size();
  for (const AxisBasis& axis : axes_) {
    rest /= axis.variances().size();
    (rest >= 64 ? early : late).push_back(axis.variances(power));
  }
  const Field rows = outer_product(early);
  const Field row = outer_product(late);
#pragma omp parallel for if (coefficients.size() > 100000)
  for (std::size_t i = 0; i < rows.size(); ++i) {
    float* cells = &coefficients[i * row.size()];
    const float factor = rows[i];
    for (std::size_t k = 0; k < row.size(); ++k) cells[k] *= factor * row[k];
  }
}

void KronField::average_over_blocks(Field& values) const {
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
  for (const double sum : values) mean += sum / static_cast<double>(spare_.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = static_cast<float>((values[k] + mean / 2) / (counts[k] + 0.5));
  }
  for (std::size_t n = axes_.size(); n-- > 0;) {
    multiply_along(shape, n, members[n].transposed(), values);
  }
}

void KronField::learn(const Field& grid, int sweep) {
  constexpr float kLeastVariance = 1e-11F;
  // Real gaps cluster, so they are held less firmly than scattered ones.
  constexpr double kPinShare = 0.15;
  Field& white = precisions_;
  transform(Towards::coefficients, grid, white);
  scale_by_axes(white, -whitening_ / 2);
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    axes_[n].learn(shape_, n, whitening_, white, spare_);
  }
  Field& variances = white;
  scale_cells(variances, white);
  scale_by_axes(variances, whitening_ - 1);
  average_over_blocks(variances);
  scale_by_axes(variances, 1);

  float floor = kLeastVariance;
  const double observed = grid_.observed_share();
  // The start is a smooth fill, whose gaps lack the noise that the data has.
  if (sweep == 0) floor += sorted_sample(variances)[1000] * static_cast<float>(1 / observed - 1);
  for_each_cell(grid.size(),
                [floor, p = precisions_.data()](std::size_t k) { p[k] = 1 / (p[k] + floor); });
  const auto pin = static_cast<float>(kPinShare * pinning_precision(precisions_, observed));
  for_each_cell(grid.size(), [pin, p = precisions_.data(), v = pinned_variances_.data()](
                                 std::size_t k) { v[k] = 1 / (p[k] + pin); });
}

}  // namespace tenfill
