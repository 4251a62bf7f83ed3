#pragma once

#include "select/stack/ensemble.hpp"

namespace tenfill {

/// The series of new data that have too little in them for an ensemble's blend, which was learned
/// where a series has readings of its own: a sensor that is absent, or a file of a few rows.
class StarvedSeries {
 public:
  StarvedSeries(const Observations& grid, const Ensemble& ensemble);

  /// Whether all are, so that no member is worth fitting again.
  [[nodiscard]] bool all() const { return !starved_.empty() && fed_ == 0; }

  /// Gives their cells the answer of one member that has parameters, or else the mean.
  void mend(const Cells& cells, const std::vector<Prediction>& fits, std::vector<double>& values,
            std::vector<double>& spreads) const;

 private:
  const Ensemble& ensemble_;
  /// The members that have parameters.
  std::vector<std::size_t> able_;
  /// For each series; empty where the data is no series.
  std::vector<bool> starved_;
  std::size_t fed_ = 0;
  Shape shape_;
  std::size_t axis_ = 0;
};

}  // namespace tenfill
