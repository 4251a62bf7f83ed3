#pragma once

#include <array>
#include <vector>

#include "kernels/sparse/row_solve.hpp"
#include "ops/array.hpp"
#include "ops/portable/row_segment.hpp"

namespace tenfill::ops {

/// A list on a device, sorted by one axis. The model stays on the host, where its priors are
/// drawn, and its rows go to and fro.
class DeviceRows {
 public:
  /// Writes the rows from `first` to `end` of another axis as RowPass::others has them, but
  /// `width` apart.
  using Stager =
      std::function<void(std::size_t first, std::size_t end, std::size_t width, float* to)>;
  struct Other {
    std::size_t rows;
    Stager stage;
  };

  /// Whether it can make this move of rows with so many columns.
  [[nodiscard]] static bool serves(sparse::RowMove move, std::size_t columns);

  DeviceRows(const Backend* device, const sparse::SortedCells& cells);

  /// As sparse::solve_rows, with `others` in the place of the pass's.
  void solve(const sparse::RowPass& pass, std::span<const Other> others,
             const sparse::RowSolve& how, std::span<sparse::RowErrors> errors);

 private:
  /// The rows that move together.
  struct Plan {
    std::vector<Index> rows;
    /// Those with cells, and after them those that add up a long row's slots.
    Array<portable::RowSegment> segments;
    std::size_t slots = 0;
    /// For each row, and for their end, the first of the segments with cells.
    std::vector<std::size_t> firsts;
    std::vector<std::size_t> long_records;

    /// The two ranges of segments of the rows at these places.
    [[nodiscard]] std::array<std::pair<std::size_t, std::size_t>, 2> segments_of(
        std::size_t first, std::size_t end) const;
  };

  [[nodiscard]] Plan plan_for(std::optional<std::size_t> parity) const;

  const sparse::SortedCells& cells_;
  Array<Index> words_;
  /// For the even rows, the odd ones, and all that have cells.
  std::array<std::optional<Plan>, 3> plans_;
};

}  // namespace tenfill::ops
