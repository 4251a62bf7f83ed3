#pragma once

#include "core/mask.hpp"
#include "kernels/field/vectors.hpp"
#include "kernels/owned_matrix.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// Only so many sensors at a time are compared with each other.
inline constexpr std::size_t kMostCompared = 1500;

/// The squared correlations of some rows, by their levels and their changes at a sample of steps.
[[nodiscard]] Matrix<float> sensor_likeness(const float* rows, std::size_t sensors,
                                            std::size_t steps);

/// An order in which each sensor is the most like the last few.
[[nodiscard]] std::vector<Index> chain_of_sensors(const Matrix<float>& likeness);

/// The same for the indices of one axis of a grid of series, which may have gaps.
[[nodiscard]] std::vector<Index> chain_along(const std::vector<Axis>& axes, std::size_t axis,
                                             const Values& grid);

/// Cuts series that are too many for one covariance into groups that move together. Any other grid
/// is one group.
class SensorGroups {
 public:
  /// Learning a basis costs the cube of its length in each sweep.
  static constexpr std::size_t kLongestLearned = 320;

  /// The axes of the largest group.
  [[nodiscard]] static std::vector<Axis> largest(std::vector<Axis> axes);

  /// `grid` has no gaps.
  SensorGroups(std::vector<Axis> axes, const Field& grid);

  [[nodiscard]] std::size_t size() const { return std::max<std::size_t>(members_.size(), 1); }
  [[nodiscard]] std::vector<Axis> axes(std::size_t group) const;

  /// A group's cells. The only group takes the grid itself, until they are put back.
  [[nodiscard]] Field take(std::size_t group, Field& grid) const;
  void put(std::size_t group, Field cells, Field& grid) const;

 private:
  /// Calls use(offset in the group, offset in the grid) for each of its cells.
  template <class Use>
  void for_each_member_cell(std::size_t group, const Use& use) const;

  std::vector<Axis> axes_;
  std::size_t axis_ = 0;
  std::vector<std::vector<Index>> members_;
};

}  // namespace tenfill
