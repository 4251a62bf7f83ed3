#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenfill/cells.hpp"
#include "tenfill/values.hpp"

namespace tenfill {

/// What is known of one axis.
struct Axis {
  std::size_t size = 0;
  std::string name{};
  /// The id of each index as the user wrote it. Empty means that indices have no names.
  std::vector<std::string> labels{};
  /// Whether neighbours are alike. Unset, `auto` finds out from the data.
  std::optional<bool> ordered{};
  /// Lengths of cycles along an ordered axis, in steps, shortest first (24, 168).
  std::vector<std::size_t> periods{};
  /// Whether the file says that this axis is time.
  bool time = false;
  /// The calendar bin that labels were made with ("month"), or empty.
  std::string bin{};
};

enum class Storage { dense, list };

/// The known cells of a tensor of order 1 to 8. Copies share the cells.
class Observations {
 public:
  Observations() = default;

  /// A whole row-major grid, in which NaN is missing.
  [[nodiscard]] static Observations dense(const Shape& shape, Values grid);
  [[nodiscard]] static Observations dense(std::vector<Axis> axes, Values grid);

  /// A value for each listed cell; all others are missing. A cell may be listed many times.
  [[nodiscard]] static Observations list(const Shape& shape, Cells cells, Values values);
  [[nodiscard]] static Observations list(std::vector<Axis> axes, Cells cells, Values values);

  [[nodiscard]] Storage storage() const { return storage_; }
  [[nodiscard]] std::size_t order() const { return shape_.size(); }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return *axes_; }
  /// The grid, or the listed cells' values.
  [[nodiscard]] const Values& values() const { return values_; }
  /// The listed cells; empty for dense storage.
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// The number of observations.
  [[nodiscard]] std::size_t count() const { return count_; }

  /// The same observations in this storage. In a grid, repeats of a cell become their mean.
  /// Throws InputError where the grid would not fit in memory.
  [[nodiscard]] Observations to(Storage storage) const;
  /// The same cells, with other values.
  [[nodiscard]] Observations with_values(Values values) const;
  /// The same cells, with other knowledge of the axes.
  [[nodiscard]] Observations with_axes(std::vector<Axis> axes) const;

 private:
  /// Throws InputError for a bad shape, an index out of range or an infinite value.
  Observations(Storage storage, std::shared_ptr<const std::vector<Axis>> axes, Cells cells,
               Values values);

  Storage storage_ = Storage::dense;
  Shape shape_;
  std::shared_ptr<const std::vector<Axis>> axes_ = std::make_shared<std::vector<Axis>>();
  Cells cells_;
  Values values_;
  std::size_t count_ = 0;
};

/// Axes of which only the lengths are known.
[[nodiscard]] std::vector<Axis> plain_axes(const Shape& shape);
[[nodiscard]] Shape shape_of(const std::vector<Axis>& axes);

}  // namespace tenfill
