#include "methods/gaussian/kron_field.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {
namespace {

/// Which indices of an axis lie in each of its bands, one band a row.
Matrix<float> band_members(const AxisBasis& basis) {
  const std::size_t size = basis.variances().size();
  const auto edges = basis.kind() == AxisBasis::Kind::independent
                         ? std::vector<std::size_t>{0, size}
                     : basis.kind() == AxisBasis::Kind::stationary ? band_edges(size, 1.4)
                                                                   : band_edges(size, 1.5);
  Matrix<float> members(edges.size() - 1, size);
  for (std::size_t band = 0; band < members.rows(); ++band) {
    for (std::size_t i = edges[band]; i < edges[band + 1]; ++i) members(band, i) = 1;
  }
  return members;
}

/// Its median is in the middle.
Field sample_of(const Floats& values) {
  constexpr std::size_t kSample = 500;
  Random random(0);
  Buffer<Index> places(kSample);
  for (Index& at : places) at = static_cast<Index>(random.below(values.size()));
  Field sample = ops::gathered(values, {values.device(), std::move(places)}).fetch();
  std::ranges::nth_element(sample, sample.begin() + kSample / 2);
  return sample;
}

/// The precision that, added to every cell, holds the grid as firmly as observing a scattered share
/// of its cells does (the coherent-potential approximation).
double pinning_precision(const Floats& precisions, double observed) {
  const auto sample = sample_of(precisions);
  double pin = sample[sample.size() / 2];
  for (int round = 0; round < 20; ++round) {
    double held = 0;
    for (const double precision : sample) held += pin / (precision + pin);
    pin *= observed * static_cast<double>(sample.size()) / held;
  }
  return pin;
}

}  // namespace

KronField::KronField(GapGrid& grid, std::vector<AxisBasis> axes, KronLearning learning)
    : grid_(grid), axes_(std::move(axes)), learning_(learning), work_(grid.map_in_place()) {
  for (const AxisBasis& axis : axes_) shape_.push_back(axis.variances().size());
}

void KronField::transform(Towards towards, const Floats& in, Floats& out) {
  const Floats* from = &in;
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    if (axes_[n].kind() == AxisBasis::Kind::independent) continue;
    axes_[n].basis().transform(towards, shape_, n, *from, out, spare_);
    from = &out;
  }
  if (from != &out) out = in;
}

void KronField::scale_coefficients(const Floats& factors, const Floats& in, Floats& out) {
  transform(Towards::coefficients, in, out);
  ops::multiply(out, out, factors);
  transform(Towards::cells, out, out);
}

void KronField::apply_precision(const Floats& in, Floats& out, Random* force) {
  const auto weigh = [&](const Floats& precisions) {
    ops::multiply(out, out, precisions);
    if (force != nullptr) ops::add_noise(out, precisions, ops::Noise::signs, (*force)());
  };
  if (weights_.size() > 0) {
    scale_coefficients(precisions_, in, out);
    weigh(weights_);
    return scale_coefficients(precisions_, out, out);
  }
  transform(Towards::coefficients, in, out);
  weigh(precisions_);
  transform(Towards::cells, out, out);
}

void KronField::precondition(const Floats& in, Floats& out) {
  const auto divide = [&](const Floats& grid, Floats& image) {
    transform(Towards::coefficients, grid, image);
    ops::divide(image, precisions_, pin_, weights_.size() > 0);
    transform(Towards::cells, image, image);
  };
  grid_.map_gaps(divide, in, out);
}

void KronField::weigh_cells(const Floats& grid, Floats& calm) {
  // Wild cells come in spells, so each borrows from those around it.
  constexpr int kBlurs = 4;
  const std::vector<double> blur(shape_.size(), 1 / (2.0 * static_cast<double>(shape_.size()) + 1));
  const auto cells = static_cast<double>(grid.size());
  if (weights_.size() == 0) {
    ops::square_root(precisions_, precisions_);
    weights_ = grid.blank();
  }
  scale_coefficients(precisions_, grid, calm);
  ops::multiply(weights_, calm, calm);
  for (int round = 0; round < kBlurs; ++round) {
    ops::laplacian(shape_, blur, weights_, spare_);
    ops::combine(weights_, 1, -1, spare_);
  }
  ops::reciprocal(weights_, weights_, learning_.tails * ops::dot(calm, calm) / cells + 1e-20);
  ops::square_root(spare_, weights_);
  const double scale = cells / ops::dot(spare_, spare_);
  ops::combine(weights_, scale, 0, weights_);
  ops::square_root(spare_, weights_);
  ops::multiply(calm, calm, spare_);
  transform(Towards::coefficients, calm, calm);
  ops::reciprocal(precisions_, precisions_, 0);
  ops::multiply(calm, calm, precisions_);
}

void KronField::scale_by_axes(Floats& coefficients, double power) const {
  std::vector<std::vector<double>> factors;
  for (const AxisBasis& axis : axes_) factors.push_back(axis.variances(power));
  ops::scale_by_axes(coefficients, factors);
}

void KronField::average_over_blocks(Floats& values) const {
  Shape shape = shape_;
  std::vector<Matrix<float>> members;
  std::vector<std::vector<double>> widths(axes_.size());
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    const Matrix<float>& bands = members.emplace_back(band_members(axes_[n]));
    for (std::size_t band = 0; band < bands.rows(); ++band) {
      widths[n].push_back(
          static_cast<double>(std::count(&bands(band, 0), &bands(band, 0) + shape[n], 1)));
    }
    ops::multiply_along(shape, n, bands, values);
  }
  // Half a cell of the overall mean keeps a block of one coefficient from vanishing by chance.
  const Field counts = outer_product(widths);
  Field blocks = values.fetch();
  double mean = 0;
  for (const double sum : blocks) mean += sum / static_cast<double>(spare_.size());
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    blocks[k] = static_cast<float>((blocks[k] + mean / 2) / (counts[k] + 0.5));
  }
  values = {values.device(), std::move(blocks)};
  for (std::size_t n = axes_.size(); n-- > 0;) {
    ops::multiply_along(shape, n, members[n].transposed(), values);
  }
}

void KronField::learn(const Floats& grid, int sweep) {
  constexpr float kLeastVariance = 1e-11F;
  Floats& white = work_;
  if (spare_.size() == 0) spare_ = grid.blank();
  if (learning_.tails > 0 && precisions_.size() > 0) {
    weigh_cells(grid, white);
  } else {
    transform(Towards::coefficients, grid, white);
  }
  scale_by_axes(white, -learning_.whitening / 2);
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    axes_[n].learn(shape_, n, learning_.whitening, white, spare_);
  }
  Floats& variances = white;
  ops::multiply(variances, white, white);
  scale_by_axes(variances, learning_.whitening - 1);
  average_over_blocks(variances);
  scale_by_axes(variances, 1);

  float floor = kLeastVariance;
  const double observed = grid_.observed_share();
  // The start is a smooth fill, whose gaps lack the noise that the data has.
  if (sweep == 0) {
    const auto sample = sample_of(variances);
    floor += sample[sample.size() / 2] * static_cast<float>((1 / observed - 1) / 2);
  }
  if (precisions_.size() == 0) precisions_ = variances.blank();
  ops::reciprocal(precisions_, variances, floor);
  pin_ = learning_.pinning * pinning_precision(precisions_, observed);
  if (weights_.size() > 0) ops::square_root(precisions_, precisions_);
  const auto in_place = [&](const AxisBasis& axis) {
    return axis.kind() == AxisBasis::Kind::independent || axis.basis().works_in_place(grid);
  };
  if (std::ranges::all_of(axes_, in_place)) spare_ = {};
}

}  // namespace tenfill
