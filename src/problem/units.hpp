#pragma once

#include <cmath>
#include <optional>
#include <utility>

#include "core/memory.hpp"
#include "core/moments.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The axis whose indices are quantities in different units, such as a table's columns, if bare
/// data has one.
[[nodiscard]] std::optional<std::size_t> units_axis(const Observations& data);

/// The standardiser: the mean, scale and limits of each quantity, that is of each variable of the
/// schema, or else of all the data. Values in *standard* form are less their quantity's mean and
/// over its scale. The channels of one variable share a scale.
class Units {
 public:
  /// How a quantity's values lie within its limits.
  enum class Support : Index {
    /// Far from any limit.
    open,
    /// Above a near limit, with noise that grows with the distance from it.
    amount,
    /// An amount of which many values are the limit itself.
    floored,
    /// Every value is one of the two limits.
    binary,
    /// A channel of a category.
    level,
  };

  explicit Units(const Observations& data);
  Units(const ModelState& state, const Shape& shape);

  [[nodiscard]] std::optional<std::size_t> axis() const { return axis_; }
  [[nodiscard]] std::size_t quantities() const { return means_.size(); }
  /// An unseen index counts as the first.
  [[nodiscard]] std::size_t quantity(const Cells& cells, std::size_t k) const {
    const Index index = axis_ ? cells.axis(*axis_)[k] : 0;
    return index < means_.size() ? index : 0;
  }
  /// The first channel of the quantity's variable.
  [[nodiscard]] std::size_t variable(std::size_t quantity) const { return variables_[quantity]; }
  [[nodiscard]] Support support(std::size_t quantity) const { return Support{supports_[quantity]}; }
  [[nodiscard]] double scale(std::size_t quantity) const { return scales_[quantity]; }
  [[nodiscard]] double least(std::size_t quantity) const { return least_[quantity]; }
  [[nodiscard]] double most(std::size_t quantity) const { return most_[quantity]; }

  /// In standard form: the observed range and a margin. Hardly any gap lies beyond it.
  [[nodiscard]] std::pair<double, double> plausible(std::size_t quantity) const {
    if (lowest_.empty()) return {-HUGE_VAL, HUGE_VAL};
    return {standard(lowest_[quantity], quantity), standard(highest_[quantity], quantity)};
  }

  [[nodiscard]] double standard(double value, std::size_t quantity) const {
    return scales_[quantity] > 0 ? (value - means_[quantity]) / scales_[quantity] : 0 * value;
  }
  [[nodiscard]] double plain(double standard, std::size_t quantity) const {
    return means_[quantity] + scales_[quantity] * standard;
  }
  [[nodiscard]] double kept_in_domain(double value, std::size_t quantity) const {
    return std::min(std::max(value, least_[quantity]), most_[quantity]);
  }

  /// All the data's values in standard form.
  [[nodiscard]] Buffer<float> standard(const Observations& data) const;

  /// These, to which all that this data holds is plausible too.
  [[nodiscard]] Units with_range_of(const Observations& data) const;

  /// Drops the limits that the variables of this schema no longer have.
  void widen(const Schema& schema);

  /// Makes the standard form of a quantity its value over `scale`.
  void keep_origin(std::size_t quantity, double scale);

  [[nodiscard]] ModelState state() const;

 private:
  void take_in(const Observations& data, std::span<const Moments> each);
  void find_supports(const Observations& data, const std::vector<Variable>& variables);

  std::optional<std::size_t> axis_;
  std::vector<double> means_;
  std::vector<double> scales_;
  std::vector<double> least_;
  std::vector<double> most_;
  /// The plausible range, if it is known.
  std::vector<double> lowest_;
  std::vector<double> highest_;
  std::vector<Index> variables_;
  std::vector<Index> supports_;
};

}  // namespace tenfill
