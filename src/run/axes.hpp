#pragma once

#include <optional>

#include "tenfill/observations.hpp"

namespace tenfill {

/// The first axis that the file says is time, unless it has a single step.
[[nodiscard]] std::optional<std::size_t> time_axis(const std::vector<Axis>& axes);

/// The axis along which runs of gaps are counted: time, or the first ordered axis, or the first.
[[nodiscard]] std::size_t run_axis(const std::vector<Axis>& axes);

/// The index with this label or, on an axis without labels, this number from 0.
[[nodiscard]] std::optional<Index> find_index(const Axis& axis, std::string_view label);

/// A list whose axes also have the ids of `others` that they lack, so that those can
/// be asked for. A grid is given back as it is.
[[nodiscard]] Observations with_ids_of(const Observations& list, const std::vector<Axis>& others);

/// What the observed cells of a grid say of neighbours along one axis.
struct Likeness {
  /// Whether neighbours are clearly more alike than cells further apart along the axis.
  bool smooth = false;
  /// Whether a neighbour is a clearly better guess than a cell from anywhere in the grid.
  bool telling = true;
};

/// From a sample of the cells, unless the axis is known to be ordered.
[[nodiscard]] Likeness likeness_along(const Observations& grid, std::size_t axis);

}  // namespace tenfill
