#pragma once

#include <array>
#include <functional>
#include <optional>

#include "kernels/sparse/factor_matrix.hpp"
#include "kernels/sparse/sorted_cells.hpp"

namespace tenfill::sparse {

/// A table that adds values[row · row_step + Σ cell[slots[k]] · steps[k]] to a cell's prediction.
struct TableLookup {
  std::span<const float> values{};
  std::size_t row_step = 0;
  std::array<std::size_t, 2> slots{};
  std::array<std::size_t, 2> steps{};
};

/// A model as the rows of one axis see it. For a cell, z is the product of the other axes' rows,
/// and the prediction is z · (the row of `own`, then ones up to `columns`), plus the tables.
struct RowPass {
  const SortedCells& cells;
  FactorMatrix& own;
  /// In the order of a cell's words, each with the stride width().
  std::vector<const float*> others{};
  std::size_t columns = 0;
  /// Whether cells have weights. Each row of `others` is then multiplied by the root of its share
  /// of the weight, and holds that root in one more column.
  bool weighted = false;
  std::vector<TableLookup> tables{};
  /// Whether `others` is too large to stay in the cache.
  bool prefetch = false;

  [[nodiscard]] std::size_t width() const { return padded(columns + (weighted ? 1 : 0)); }
};

/// Sums over the cells of one row, with an entry for each of the row's own columns.
struct RowSums {
  std::size_t row;
  /// Σ (y − ŷ)²
  double squares;
  /// Σ (y − ŷ)·z: downhill for half the squares.
  const float* descent;
  /// Σ y·z and Σ ŷ·z.
  const float* observed;
  const float* fitted;
};

/// What to compute besides RowSums::squares.
enum class Sums { none, descent, observed_and_fitted };

/// Hands each of this process's rows its sums, from many threads. `use` may change that row.
void sum_rows(const RowPass& pass, Sums wanted, const std::function<void(const RowSums&)>& use);

/// Adds up the weights w and the weighted errors w·(y − ŷ) of the cells of each row, by their index
/// in `slot`, and hands them over from many threads. `use` must put the sums back to 0.
void bin_errors(const RowPass& pass, std::size_t slot, std::size_t bins,
                const std::function<void(std::size_t row, float* weights, float* errors)>& use);

/// Sets each of this process's rows of `sums` to the sum of the rows of `partners` that its cells
/// name in `slot`.
void sum_partners(const SortedCells& cells, std::size_t slot, const FactorMatrix& partners,
                  FactorMatrix& sums);

}  // namespace tenfill::sparse
