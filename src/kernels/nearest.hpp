#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/memory.hpp"

namespace tenfill {

/// Rows of small whole numbers with gaps, to be searched by a sum of capped differences.
class NearestRows {
 public:
  using Level = std::int16_t;
  static constexpr Level kGap = -1;
  static constexpr std::size_t kRun = 128;

  /// What a column adds to a distance. Over all columns, each must sum to under 2¹⁵.
  struct Cost {
    /// The most that a difference counts.
    Level cap;
    /// Where only the query has the cell.
    Level gap;
  };

  NearestRows() = default;
  /// `levels` are row-major, and 0 or more.
  NearestRows(std::span<const Level> levels, std::vector<Cost> costs);

  /// The nearest `count` rows, nearest first, and of equals the earliest.
  [[nodiscard]] std::vector<std::uint32_t> find(const Level* query, std::size_t count) const;

 private:
  std::vector<Cost> costs_;
  std::size_t rows_ = 0;
  /// In runs of rows, and within a run column by column.
  Buffer<Level> runs_;
};

}  // namespace tenfill
