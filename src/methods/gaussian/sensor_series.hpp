#pragma once

#include "methods/gaussian/working_grid.hpp"

namespace tenfill {

/// A grid as one row for each sensor (a cell of the other axes) along time. Each row is less its
/// mean cycle and has unit variance, and begins with `lead` more steps, which are gaps.
class SensorSeries {
 public:
  SensorSeries(const Observations& data, std::size_t axis, const Values& start, std::size_t lead);

  [[nodiscard]] std::size_t sensors() const { return units_.size(); }
  [[nodiscard]] std::size_t steps() const { return lead_ + length_; }

  /// As WorkingGrid::restore.
  [[nodiscard]] Values restore(const Field& filled) const;

  Field values;
  Field gaps;

 private:
  [[nodiscard]] std::size_t offset(std::size_t sensor, std::size_t step) const {
    return (sensor / inner_ * length_ + step) * inner_ + sensor % inner_;
  }
  void standardise(std::size_t sensor);

  WorkingGrid grid_;
  std::size_t length_;
  std::size_t inner_;
  std::size_t lead_;
  std::size_t period_ = 1;
  /// For each sensor, its mean at each step of the cycle.
  std::vector<float> cycles_;
  std::vector<float> units_;
};

}  // namespace tenfill
