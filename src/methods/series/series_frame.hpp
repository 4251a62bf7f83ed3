#pragma once

#include "kernels/field/vectors.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// How a grid is seen as series along time, one for each cell of the other axes, and each with its
/// own origin and unit. A model keeps it, so as to see later data in the same way.
class SeriesFrame {
 public:
  /// The axes must have their structure.
  explicit SeriesFrame(const Observations& data);
  /// Throws InputError where the state is damaged.
  explicit SeriesFrame(const ModelState& state);
  void save(ModelState& state) const;

  [[nodiscard]] std::size_t axis() const { return axis_; }
  [[nodiscard]] std::size_t series() const { return units_.size(); }
  [[nodiscard]] double origin(std::size_t series) const { return origins_[series]; }
  [[nodiscard]] double unit(std::size_t series) const { return units_[series]; }

  /// The time axis of this data, in the steps of the data that was learned from. Throws InputError
  /// unless the other axes are as they were.
  [[nodiscard]] Axis time_of(const Observations& data) const;
  /// Whether such an axis says where in their cycles the series are.
  [[nodiscard]] bool tells_phase(const Axis& time) const { return step_ > 0 && time.clock; }

  /// One standardised row for each series of a grid with this shape. Gaps stay NaN.
  [[nodiscard]] Field rows(const Shape& shape, const Values& grid) const;
  [[nodiscard]] Field rows(const Observations& data) const {
    return rows(data.shape(), data.values());
  }
  /// The data with its gaps taken from such rows. Throws FitError where they are not finite.
  [[nodiscard]] Values restore(const Observations& data, const Field& rows) const;
  /// A grid of standard deviations in the data's units, from rows of standardised variances.
  [[nodiscard]] Values restore_spreads(const Observations& data, const Field& rows) const;

 private:
  Shape shape_;
  std::size_t axis_;
  /// In seconds; 0 without a clock.
  double step_ = 0;
  std::vector<double> origins_;
  std::vector<double> units_;
};

/// The number of variables of a grid of series. Series s is of the variable s modulo this.
[[nodiscard]] std::size_t variables_of(const Observations& data, std::size_t time_axis);

[[nodiscard]] inline std::span<float> row_of(Field& rows, std::size_t row, std::size_t length) {
  return {rows.data() + row * length, length};
}
[[nodiscard]] inline std::span<const float> row_of(const Field& rows, std::size_t row,
                                                   std::size_t length) {
  return {rows.data() + row * length, length};
}

[[nodiscard]] std::size_t count_observed(std::span<const float> series);

}  // namespace tenfill
