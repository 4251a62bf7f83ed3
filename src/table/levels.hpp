#pragma once

#include <string>
#include <vector>

#include "table/frame.hpp"

namespace tenfill::table {

/// A column of text with more levels holds ids.
inline constexpr std::size_t kMostCategories = 64;

/// The different values of a column, in an order that does not depend on that of the rows.
struct Levels {
  [[nodiscard]] std::size_t size() const { return labels.size(); }
  [[nodiscard]] std::size_t observed() const { return codes.size() - gaps; }
  /// Whether so few rows share a level that the levels name rows.
  [[nodiscard]] bool mostly_unique() const { return 10 * size() > 7 * observed(); }
  /// Whether the rows of each level lie together.
  [[nodiscard]] bool lie_in_runs() const;

  /// For each row, its level; kUnseen for a gap.
  std::vector<Index> codes;
  /// For each level, its commonest spelling, a row that has it, and its number of rows.
  std::vector<std::string> labels;
  std::vector<std::size_t> examples;
  std::vector<std::size_t> counts;
  std::size_t gaps = 0;
};

/// Labels that differ only in padding, or plainly only in letter case or a period, are one level.
[[nodiscard]] Levels levels_of(const FrameColumn& column, std::size_t rows);

/// The levels that a model knows, in its order and its spelling, and then the others. One that no
/// row has gets kNoRow for its example.
[[nodiscard]] Levels with_known(Levels own, const std::vector<std::string>& known);

/// The pairs of levels that occur, from two columns without gaps.
[[nodiscard]] Levels joint_levels(const Levels& first, const Levels& second);

/// A column of numbers as labels, numbered as they are met. Others stay as they are.
[[nodiscard]] FrameColumn as_labels(FrameColumn column, std::size_t rows);

/// A cell as text; empty for a gap.
[[nodiscard]] std::string cell_label(const FrameColumn& column, std::size_t row);

}  // namespace tenfill::table
