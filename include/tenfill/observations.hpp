#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/cells.hpp"
#include "tenfill/schema.hpp"
#include "tenfill/values.hpp"

namespace tenfill {

/// How an axis of time lies in the calendar, in seconds. Its cycles follow from this.
struct Clock {
  /// The time of index 0, from the start of 1970.
  double start = 0;
  /// The usual time between indices. A month is a twelfth of the year.
  double step = 0;
  double year = 365.2425 * 86400;
};

/// Something that is known of each index of an axis: a station's latitude, a film's genre.
struct Covariate {
  enum class Role {
    number,
    /// Indices with the same whole number, from 0, belong together.
    label,
    /// In degrees.
    latitude,
    longitude,
    /// A coordinate in the same unit as the axis's other positions.
    position,
  };

  std::string name{};
  Role role = Role::number;
  /// One for each index; NaN where it is not known.
  Values values{};
};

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
  std::optional<Clock> clock{};
  /// Where an ordered axis is unevenly spaced, each index's place, in steps from the first and
  /// never falling. Empty means 0, 1, 2, ….
  Values coordinates{};
  std::vector<Covariate> covariates{};
  /// Set once the data has been searched for its order and its periods, so that no period means
  /// that there is none.
  bool described = false;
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
  [[nodiscard]] const Schema& schema() const { return *schema_; }
  /// The grid, or the listed cells' values.
  [[nodiscard]] const Values& values() const { return values_; }
  /// The listed cells; empty for dense storage.
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// The number of observations.
  [[nodiscard]] std::size_t count() const { return count_; }
  /// Of the observed values. Without any they are infinite, and the least is the larger.
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }

  /// The same observations in this storage. In a grid, repeats of a cell become their mean.
  /// Throws InputError where the grid would not fit in memory.
  [[nodiscard]] Observations to(Storage storage) const;
  /// The same cells, with other values.
  [[nodiscard]] Observations with_values(Values values) const;
  /// The same cells, with other knowledge of the axes.
  [[nodiscard]] Observations with_axes(std::vector<Axis> axes) const;
  /// The same cells, with this meaning. Throws InputError where it does not suit the shape.
  [[nodiscard]] Observations with_schema(Schema schema) const;

 private:
  /// Throws InputError for a bad shape, an index out of range or an infinite value.
  Observations(Storage storage, std::shared_ptr<const std::vector<Axis>> axes, Cells cells,
               Values values);

  Storage storage_ = Storage::dense;
  Shape shape_;
  std::shared_ptr<const std::vector<Axis>> axes_ = std::make_shared<std::vector<Axis>>();
  std::shared_ptr<const Schema> schema_ = std::make_shared<Schema>();
  Cells cells_;
  Values values_;
  std::size_t count_ = 0;
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = -std::numeric_limits<double>::infinity();
};

/// Axes of which only the lengths are known.
[[nodiscard]] std::vector<Axis> plain_axes(const Shape& shape);
[[nodiscard]] Shape shape_of(const std::vector<Axis>& axes);

}  // namespace tenfill
