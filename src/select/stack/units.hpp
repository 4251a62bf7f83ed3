#pragma once

#include <optional>

#include "tenfill/model.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// The axis whose indices are quantities in different units, such as a table's columns, if the grid
/// has one.
[[nodiscard]] std::optional<std::size_t> units_axis(const Observations& data);

/// The mean, scale and domain of each quantity: of each index of the units axis, or else of all the
/// data. Values in *standard* form are less their quantity's mean and over its scale.
class Units {
 public:
  Units(const Observations& data, std::optional<std::size_t> axis);
  Units(const ModelState& state, const Shape& shape);

  [[nodiscard]] std::optional<std::size_t> axis() const { return axis_; }
  [[nodiscard]] std::size_t quantities() const { return means_.size(); }
  /// An unseen index counts as the first.
  [[nodiscard]] std::size_t quantity(const Cells& cells, std::size_t k) const {
    const Index index = axis_ ? cells.axis(*axis_)[k] : 0;
    return index < means_.size() ? index : 0;
  }
  [[nodiscard]] double scale(std::size_t quantity) const { return scales_[quantity]; }

  [[nodiscard]] double standard(double value, std::size_t quantity) const {
    return scales_[quantity] > 0 ? (value - means_[quantity]) / scales_[quantity] : 0 * value;
  }
  [[nodiscard]] double plain(double standard, std::size_t quantity) const {
    return means_[quantity] + scales_[quantity] * standard;
  }
  /// No negative value for what is never negative, and a scale of few levels is not left.
  [[nodiscard]] double kept_in_domain(double value, std::size_t quantity) const;

  /// For a whole grid of this shape, or for any values where there is one quantity.
  [[nodiscard]] Values standard(const Values& values, const Shape& shape) const;
  [[nodiscard]] Values plain(const Values& values, const Shape& shape) const;

  [[nodiscard]] ModelState state() const;

 private:
  std::optional<std::size_t> axis_;
  std::vector<double> means_;
  std::vector<double> scales_;
  std::vector<double> least_;
  std::vector<double> most_;
};

}  // namespace tenfill
