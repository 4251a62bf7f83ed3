#pragma once

#include <optional>

#include "tenfill/observations.hpp"

namespace tenfill {

/// Whether it is a grid of rows and columns in no order, whether or not those differ in kind.
[[nodiscard]] bool is_unordered_matrix(const Observations& data);

/// Whether too few of its cells are observed to gain from the methods for grids.
[[nodiscard]] bool is_better_listed(const Observations& data);

/// Whether it is such a matrix, and too long on both sides for a table: like one of ratings.
[[nodiscard]] bool is_sparse_matrix(const Observations& data);

/// What a method may go by when it offers its candidates.
struct Profile {
  /// The axes of `described` must have their structure.
  explicit Profile(Observations described);

  [[nodiscard]] bool dense() const { return data.storage() == Storage::dense; }
  [[nodiscard]] bool records() const { return is_unordered_matrix(data); }
  /// Whether two axes or more are longer than 1.
  [[nodiscard]] bool matrix() const;
  /// The steps along time, and the series that lie side by side. Without time, 1 and all cells.
  [[nodiscard]] double steps() const;
  [[nodiscard]] double sensors() const { return cells / steps(); }
  /// As table_width sees the grid.
  [[nodiscard]] double columns() const;
  [[nodiscard]] double rows() const { return cells / columns(); }

  Observations data;
  /// Of a grid; a list has as many as it lists.
  double cells;
  double observed;
  /// How many axes are ordered.
  std::size_t ordered = 0;
  /// The time_axis, where it is ordered.
  std::optional<std::size_t> time;
  /// Whether the grid is smooth along two axes or more, like an image or a map.
  bool picture = false;
  /// Whether most gaps are whole fibres along the longest ordered axis, such as a sensor's day.
  bool whole_curves = false;
  /// Whether a picture's gaps are wide holes, such as clouds.
  bool holes = false;
  /// Whether any variable is an amount whose noise grows with its size.
  bool skewed = false;
};

/// Whether it is a grid whose rows are in no order and whose columns are variables.
[[nodiscard]] bool is_record_table(const Observations& data);

/// Whether the indices are stations with coordinates.
[[nodiscard]] bool is_located(const Axis& axis);

/// The axis that the file calls time, or else the longest ordered one, or else the longest.
[[nodiscard]] std::size_t time_axis_of(const std::vector<Axis>& axes);

/// Where an index lies, in steps from a moment that is the same for all data with the same step.
[[nodiscard]] double position(const Axis& axis, std::size_t index);

/// The exact lengths in steps of the cycles along an axis, shortest first: the day, week and year
/// of its clock, as far as its span shows them, or else its periods, which also win where they
/// are none of those.
[[nodiscard]] std::vector<double> cycles_of(const Axis& axis);

/// The length of a row, when a grid is seen as a table: the number of its variables where it has
/// some, and otherwise all the cells of one index of the first axis.
[[nodiscard]] std::size_t table_width(const Observations& grid);

/// The columns of such a table that are one variable. They are missing together or not at all.
struct Block {
  std::size_t first = 0;
  std::size_t width = 1;
  /// Whether the columns are the 0s and 1s of a category, whose fills are probabilities.
  bool category = false;
  /// Whether its gaps need no fill.
  bool driver = false;
};

[[nodiscard]] std::vector<Block> blocks_of(const Observations& grid);

}  // namespace tenfill
