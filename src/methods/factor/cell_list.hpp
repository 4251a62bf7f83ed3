#pragma once

#include <optional>

#include "core/moments.hpp"
#include "methods/factor/factorisation.hpp"

namespace tenfill::factor {

using sparse::SortedCells;

/// Of the values of all processes.
[[nodiscard]] Moments shared_moments(const Values& values, const Cluster& cluster);

/// To mean 0 and deviation 1.
[[nodiscard]] Scale centred(const Moments& values);
/// To a root mean square of 1, for models that must keep the data's zero.
[[nodiscard]] Scale uncentred(const Moments& values);

/// The data's domain: an extreme that many cells sit on, as on a rating scale, or else 0 for data
/// that is never negative. A mere least or greatest value is no bound: a gap may hide a peak.
[[nodiscard]] Bounds domain_of(const Values& values, const Moments& all,
                               const Cluster& cluster = kOneProcess);

/// Whether neighbours along this axis are known to be alike.
[[nodiscard]] inline bool is_ordered(const Axis& axis) { return axis.ordered.value_or(axis.time); }

/// The observations as the row kernels take them: scaled, and sorted once for each axis.
class CellList {
 public:
  /// `values` are the moments of the whole list, of which `list` is this process's part.
  CellList(const Observations& list, const Moments& values, Scale scale,
           const Cluster& cluster = kOneProcess);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t order() const { return shape_.size(); }
  [[nodiscard]] std::size_t count() const { return count_; }
  /// The share of the grid that is observed; above 1 with many repeats.
  [[nodiscard]] double density() const;
  [[nodiscard]] const Scale& scale() const { return scale_; }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const SortedCells& by(std::size_t axis) const { return sorted_[axis]; }

  /// The cells that are not listed, where the grid is mostly observed and a pass is quicker by way
  /// of them; else empty.
  [[nodiscard]] std::vector<SortedCells> sorted_gaps() const;

  /// Gives every process the rows of an axis that the others own.
  void share(std::size_t axis, FactorMatrix& matrix) const {
    cluster_.share_rows(matrix.row(0), matrix.stride() * sizeof(float), by(axis).cuts());
  }
  template <class T>
  void share(std::size_t axis, std::vector<T>& rows) const {
    cluster_.share_rows(rows.data(), sizeof(T), by(axis).cuts());
  }

  /// The root mean square, in the data's units, of errors with this sum of squares.
  [[nodiscard]] double rmse(double squares) const;

 private:
  Shape shape_;
  std::size_t count_;
  Scale scale_;
  Bounds bounds_;
  const Cluster& cluster_;
  std::vector<SortedCells> sorted_;
};

}  // namespace tenfill::factor
