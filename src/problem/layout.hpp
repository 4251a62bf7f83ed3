#pragma once

#include "tenfill/model.hpp"

namespace tenfill {

/// A grid with its axes in another order, and without the indices that a fit is better off without.
class Layout {
 public:
  Layout() = default;
  /// `order` gives the outer axis of each inner one, and `kept` the indices of each outer axis that
  /// stay, rising. Either may be empty for no change, and so may an axis's indices.
  explicit Layout(Shape outer, Shape order = {}, std::vector<std::vector<Index>> kept = {});
  explicit Layout(const ModelState& state);

  [[nodiscard]] const Shape& outer() const { return outer_; }
  [[nodiscard]] Shape inner() const;
  [[nodiscard]] const Shape& order() const { return order_; }
  [[nodiscard]] bool changes_nothing() const;

  /// The same for other data, with all the indices of the first inner axis and of any other whose
  /// length differs.
  [[nodiscard]] Layout for_shape(const Shape& outer) const;

  /// Without a schema.
  [[nodiscard]] Observations inward(const Observations& grid) const;
  [[nodiscard]] std::vector<std::uint8_t> inward(std::vector<std::uint8_t> marks) const;
  /// An index that did not stay is kUnseen.
  [[nodiscard]] Cells inward(const Cells& cells) const;
  [[nodiscard]] Cells outward(const Cells& cells) const;
  /// The outer indices of an inner axis.
  [[nodiscard]] std::vector<Index> indices(std::size_t inner_axis) const;

  [[nodiscard]] ModelState state() const;

 private:
  template <class T>
  [[nodiscard]] std::vector<T> gathered(std::span<const T> all) const;

  Shape outer_;
  Shape order_;
  std::vector<std::vector<Index>> kept_;
  /// For each outer axis that loses indices, the inner index of each.
  std::vector<std::vector<Index>> places_;
};

/// The axis with only these of its indices, which rise.
[[nodiscard]] Axis axis_part(const Axis& axis, std::span<const Index> indices);

}  // namespace tenfill
