#pragma once

#include "ops/grids.hpp"

namespace tenfill {

/// The covariance of one axis, as an orthonormal basis and the variance along each of its vectors.
class AxisBasis {
 public:
  enum class Kind {
    /// Indices are independent, each with its own variance.
    independent,
    /// The cosine basis, with a variance that changes slowly with frequency.
    stationary,
    /// Any covariance, shrunk towards a stationary one.
    learned,
  };

  /// `shrinkage` is the prior's share of a learned covariance. With `scales`, the prior has a scale
  /// for each index.
  AxisBasis(std::size_t size, Kind kind, double shrinkage, bool scales);

  /// Takes over what an earlier fit learned, if it is of the same kind and size.
  void go_on_from(const AxisBasis& earlier);

  /// Estimates the covariance from `white`: the grid in the present bases, with each axis's
  /// variances raised to −power/2 divided in. Leaves it so for the new basis.
  void learn(const Shape& shape, std::size_t axis, double power, Floats& white, Floats& spare);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Largest variance or lowest frequency first. Empty for independent indices.
  [[nodiscard]] const ops::Basis& basis() const { return basis_; }
  /// With a mean of 1.
  [[nodiscard]] const std::vector<double>& variances() const { return variances_; }
  /// The variances raised to this power.
  [[nodiscard]] std::vector<double> variances(double power) const;

 private:
  /// One step of fitting the prior to `precision_`.
  [[nodiscard]] Matrix<double> next_prior();
  void learn_covariance(Matrix<double> gram);
  void learn_variances(const std::vector<double>& squares, double count);

  Kind kind_;
  double shrinkage_;
  bool scales_;
  Matrix<double> cosines_;
  Matrix<double> vectors_;
  Matrix<double> precision_;
  std::vector<double> prior_scales_;
  ops::Basis basis_;
  std::vector<double> variances_;
};

/// Edges of bands over 0 … size, each about `growth` times as far out as the one before.
[[nodiscard]] std::vector<std::size_t> band_edges(std::size_t size, double growth);

}  // namespace tenfill
