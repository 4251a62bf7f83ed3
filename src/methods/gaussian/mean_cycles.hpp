#pragma once

#include "kernels/field/vectors.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// Each sensor's mean at each step of one cycle, and the unit of what that leaves.
class MeanCycles {
 public:
  /// From standardised rows: `given` has NaN at the gaps, and `start` a value there. It takes
  /// the first of the `cycles`, if the rows have enough turns of it.
  MeanCycles(const Axis& time, std::span<const double> cycles, const Field& given,
             const Field& start);
  /// Throws InputError where the state is damaged.
  MeanCycles(const ModelState& state, std::size_t sensors);
  void save(ModelState& state) const;

  /// Turns rows into what their cycles leave, and back.
  void remove(const Axis& time, Field& rows) const;
  void restore(const Axis& time, Field& rows) const;

  /// Estimates the cycles again from what they left of rows whose gaps are now filled, and leaves
  /// in the rows what the new ones do. The rows lie `stride` apart.
  void recentre(const Axis& time, float* rows, std::size_t stride);

  /// Moves each mean towards that of these rows, the further the longer they are.
  void follow(const Axis& time, Field given);

  /// Places rows that have no clock where their cycles match best.
  void match(const Field& given, Axis& time) const;

 private:
  [[nodiscard]] std::size_t period() const;
  [[nodiscard]] std::vector<Index> phases(const Axis& time) const;

  double length_ = 1;
  std::vector<float> means_;
  std::vector<float> units_;
};

/// Rows with each gap on the line between its neighbours.
[[nodiscard]] Field interpolated(Field rows, std::size_t steps);

}  // namespace tenfill
