#pragma once

#include "core/random.hpp"
#include "kernels/owned_matrix.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// A mixture of Gaussians over the standardised rows of a table, in which NaN is missing.
class RowMixture {
 public:
  /// Starts from clusters around random rows of `start`, which is a whole table.
  RowMixture(const Matrix<double>& start, std::size_t clusters, double shrinkage, Random& random);
  RowMixture(const ModelState& state, std::size_t columns);

  /// One step of expectation-maximisation. Returns the mean log-likelihood before it.
  double improve(const Matrix<double>& table);

  /// The table with each gap set to its conditional mean.
  [[nodiscard]] Matrix<double> fill(const Matrix<double>& table) const;

  [[nodiscard]] ModelState state() const;

 private:
  struct Cluster {
    /// The log of its share, less half the log of its covariance's determinant.
    double log_height = 0;
    std::vector<double> mean;
    Matrix<double> precision;
  };
  /// What one cluster makes of each row.
  struct Reading {
    Matrix<double> completed;
    /// The log of the row's density, and from `read_all` the cluster's share of the row.
    std::vector<double> shares;
  };

  [[nodiscard]] static Reading read(const Cluster& cluster, const Matrix<double>& table);
  [[nodiscard]] std::vector<Reading> read_all(const Matrix<double>& table,
                                              double& likelihood) const;
  /// `doubts` are the sums of the gaps' conditional covariances.
  void estimate(const std::vector<Reading>& readings, std::vector<Matrix<double>> doubts);

  double shrinkage_ = 0;
  std::vector<Cluster> clusters_;
};

}  // namespace tenfill
