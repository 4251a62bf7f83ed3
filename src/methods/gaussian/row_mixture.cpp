#include "methods/gaussian/row_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The block of a precision matrix among one row's gaps.
class GapBlock {
 public:
  explicit GapBlock(const Matrix<double>& precision)
      : precision_(precision), numbers_(precision.all().size()) {}

  MatrixView<double> of(const double* row) {
    gaps.clear();
    for (std::size_t c = 0; c < precision_.cols(); ++c) {
      if (std::isnan(row[c])) gaps.push_back(c);
    }
    const MatrixView<double> block{numbers_.data(), gaps.size(), gaps.size()};
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      for (std::size_t j = 0; j < gaps.size(); ++j) block(i, j) = precision_(gaps[i], gaps[j]);
    }
    return block;
  }

  std::vector<std::size_t> gaps;

 private:
  const Matrix<double>& precision_;
  std::vector<double> numbers_;
};

/// Factorises the matrix in place, and returns half the log of its determinant.
double half_log_determinant(MatrixView<double> matrix) {
  if (!cholesky(matrix)) throw FitError("the fit diverged");
  double sum = 0;
  for (std::size_t i = 0; i < matrix.rows; ++i) sum += std::log(matrix(i, i));
  return sum;
}

Matrix<double> summed_doubt(const Matrix<double>& precision, const Matrix<double>& table,
                            const std::vector<double>& shares) {
  constexpr double kNegligible = 1e-3;
  Matrix<double> sum(table.cols(), table.cols());
  GapBlock block(precision);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (shares[row] < kNegligible) continue;
    const auto doubt = block.of(&table(row, 0));
    if (doubt.rows == 0 || !invert_positive(doubt)) continue;
    for (std::size_t i = 0; i < doubt.rows; ++i) {
      for (std::size_t j = 0; j < doubt.rows; ++j) {
        sum(block.gaps[i], block.gaps[j]) += shares[row] * doubt(i, j);
      }
    }
  }
  return sum;
}

/// Each row's nearest centre, after a few rounds of k-means from random rows.
std::vector<std::size_t> nearest_centres(const Matrix<double>& table, std::size_t count,
                                         Random& random) {
  Matrix<double> centres(count, table.cols());
  for (std::size_t k = 0; k < count; ++k) {
    std::copy_n(&table(random.below(table.rows()), 0), table.cols(), &centres(k, 0));
  }
  std::vector<std::size_t> nearest(table.rows());
  for (int round = 0; round < 3; ++round) {
    Matrix<double> closeness = product(table, Transpose::no, centres, Transpose::yes);
    const Matrix<double> sizes = product(centres, Transpose::no, centres, Transpose::yes);
    Matrix<double> members(count, table.rows());
    std::vector<double> counts(count, 0);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      double* scores = &closeness(row, 0);
      for (std::size_t k = 0; k < count; ++k) scores[k] -= sizes(k, k) / 2;
      nearest[row] = std::max_element(scores, scores + count) - scores;
      counts[nearest[row]] += 1;
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
      members(nearest[row], row) = 1 / counts[nearest[row]];
    }
    centres = product(members, Transpose::no, table, Transpose::no);
  }
  return nearest;
}

}  // namespace

RowMixture::RowMixture(const Matrix<double>& start, std::size_t clusters, double shrinkage,
                       Random& random)
    : shrinkage_(shrinkage), clusters_(clusters) {
  std::vector<Reading> readings(clusters, {start, std::vector<double>(start.rows(), 0)});
  const auto nearest = nearest_centres(start, clusters, random);
  for (std::size_t row = 0; row < start.rows(); ++row) readings[nearest[row]].shares[row] = 1;
  estimate(readings, std::vector(clusters, Matrix<double>(start.cols(), start.cols())));
}

RowMixture::Reading RowMixture::read(const Cluster& cluster, const Matrix<double>& table) {
  const std::size_t columns = table.cols();
  Reading reading{table, std::vector<double>(table.rows())};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    double* x = &reading.completed(row, 0);
    for (std::size_t c = 0; c < columns; ++c) x[c] = std::isnan(x[c]) ? 0 : x[c] - cluster.mean[c];
  }
  const Matrix<double> forces =
      product(reading.completed, Transpose::no, cluster.precision, Transpose::no);
  GapBlock block(cluster.precision);
  std::vector<double> shift(columns);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    double* x = &reading.completed(row, 0);
    double energy = std::inner_product(x, x + columns, &forces(row, 0), 0.0) / 2;
    const auto root = block.of(&table(row, 0));
    if (root.rows > 0) {
      energy += half_log_determinant(root);
      for (std::size_t i = 0; i < root.rows; ++i) shift[i] = -forces(row, block.gaps[i]);
      cholesky_solve<double>(root, {shift.data(), 1, root.rows});
    }
    for (std::size_t i = 0; i < root.rows; ++i) {
      x[block.gaps[i]] = shift[i];
      energy += shift[i] * forces(row, block.gaps[i]) / 2;
    }
    for (std::size_t c = 0; c < columns; ++c) x[c] += cluster.mean[c];
    reading.shares[row] = cluster.log_height - energy;
  }
  return reading;
}

std::vector<RowMixture::Reading> RowMixture::read_all(const Matrix<double>& table,
                                                      double& likelihood) const {
  std::vector<Reading> readings;
  for (const Cluster& cluster : clusters_) readings.push_back(read(cluster, table));
  likelihood = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    double most = readings[0].shares[row];
    for (const Reading& reading : readings) most = std::max(most, reading.shares[row]);
    double sum = 0;
    for (Reading& reading : readings)
      sum += reading.shares[row] = std::exp(reading.shares[row] - most);
    for (Reading& reading : readings) reading.shares[row] /= sum;
    likelihood += (most + std::log(sum)) / static_cast<double>(table.rows());
  }
  return readings;
}

double RowMixture::improve(const Matrix<double>& table) {
  double likelihood = 0;
  const auto readings = read_all(table, likelihood);
  std::vector<Matrix<double>> doubts;
  for (std::size_t k = 0; k < clusters_.size(); ++k) {
    doubts.push_back(summed_doubt(clusters_[k].precision, table, readings[k].shares));
  }
  estimate(readings, std::move(doubts));
  return likelihood;
}

void RowMixture::estimate(const std::vector<Reading>& readings,
                          std::vector<Matrix<double>> doubts) {
  const std::size_t rows = readings[0].completed.rows();
  const std::size_t columns = readings[0].completed.cols();
  std::vector<Matrix<double>>& scatters = doubts;
  std::vector<double> counts;
  Matrix<double> pooled = Matrix<double>::identity(columns);
  pooled.scale(shrinkage_);
  for (std::size_t k = 0; k < clusters_.size(); ++k) {
    const auto& [completed, shares] = readings[k];
    counts.push_back(std::reduce(shares.begin(), shares.end()) + 0.01);
    std::vector<double>& mean = clusters_[k].mean;
    mean.resize(columns);
    multiply<double>({shares.data(), 1, rows}, Transpose::no, completed.view(), Transpose::no,
                     {mean.data(), 1, columns}, 1 / counts[k]);
    Matrix<double> offsets = completed;
    for (std::size_t row = 0; row < rows; ++row) {
      const double root = std::sqrt(shares[row] < 1e-12 ? 0 : shares[row]);
      for (std::size_t c = 0; c < columns; ++c)
        offsets(row, c) = root * (offsets(row, c) - mean[c]);
    }
    scatters[k].mix(1, 1, product(offsets, Transpose::yes, offsets, Transpose::no));
    pooled.mix(1, 1, scatters[k]);
  }
  pooled.scale(1 / (static_cast<double>(rows) + shrinkage_));
  // Each cluster's covariance leans on the pooled one, as if on this many more rows.
  const double lent = 6 + static_cast<double>(columns);
  for (std::size_t k = 0; k < clusters_.size(); ++k) {
    Matrix<double>& covariance = scatters[k];
    covariance.mix(1 / (counts[k] + lent), lent / (counts[k] + lent), pooled);
    covariance.add_to_diagonal(1e-9 +
                               (clusters_.size() > 1 ? shrinkage_ / (counts[k] + lent) / 8 : 0));
    clusters_[k].precision = covariance;
    clusters_[k].log_height = std::log(counts[k]) - half_log_determinant(covariance.view());
    if (!invert_positive(clusters_[k].precision.view())) throw FitError("the fit diverged");
  }
}

Matrix<double> RowMixture::fill(const Matrix<double>& table) const {
  double likelihood = 0;
  Matrix<double> filled(table.rows(), table.cols());
  for (const auto& [completed, shares] : read_all(table, likelihood)) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      for (std::size_t c = 0; c < table.cols(); ++c)
        filled(row, c) += shares[row] * completed(row, c);
    }
  }
  return filled;
}

ModelState RowMixture::state() const {
  std::vector<double> heights;
  std::vector<double> means;
  std::vector<double> precisions;
  for (const Cluster& cluster : clusters_) {
    heights.push_back(cluster.log_height);
    means.insert(means.end(), cluster.mean.begin(), cluster.mean.end());
    precisions.insert(precisions.end(), cluster.precision.all().begin(),
                      cluster.precision.all().end());
  }
  return {.kind = "clusters",
          .shape = {clusters_.size()},
          .arrays = {{"log_heights", heights}, {"means", means}, {"precisions", precisions}}};
}

RowMixture::RowMixture(const ModelState& state, std::size_t columns) {
  const Values& heights = state.array("log_heights");
  if (heights.empty()) throw InputError("the model is damaged: a mixture has no clusters");
  const auto means = state.array("means", heights.size() * columns).copy<double>();
  const auto precisions = state.array("precisions", means.size() * columns).copy<double>();
  for (std::size_t k = 0; k < heights.size(); ++k) {
    const double* mean = &means[k * columns];
    Cluster cluster{heights[k], {mean, mean + columns}, Matrix<double>(columns, columns)};
    std::copy_n(&precisions[k * columns * columns], columns * columns, &cluster.precision(0, 0));
    clusters_.push_back(std::move(cluster));
  }
}

}  // namespace tenfill
