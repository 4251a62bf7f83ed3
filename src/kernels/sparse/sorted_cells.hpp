#pragma once

#include <bit>

#include "core/memory.hpp"
#include "tenfill/cluster.hpp"
#include "tenfill/observations.hpp"

namespace tenfill::sparse {

/// Stored values are (value − offset) / unit, so that float32 holds data of any scale.
struct Scale {
  double offset = 0;
  double unit = 1;
};

/// A list's cells, grouped by their index along one axis: their *row*. Within a row they keep the
/// list's order. A cell is `order` words: its indices along the other axes, then its value.
///
/// In a cluster every process knows the size of every row, and holds the cells of its own rows.
class SortedCells {
 public:
  SortedCells(const Observations& list, std::size_t axis, Scale scale = {},
              const Cluster& cluster = kOneProcess);

  [[nodiscard]] std::size_t order() const { return order_; }
  [[nodiscard]] std::size_t rows() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t count(std::size_t row) const { return starts_[row + 1] - starts_[row]; }

  /// Process p owns the rows from cuts()[p] to cuts()[p + 1].
  [[nodiscard]] std::span<const std::size_t> cuts() const { return cuts_; }
  [[nodiscard]] std::size_t first_row() const { return cuts_[self_]; }
  [[nodiscard]] std::size_t end_row() const { return cuts_[self_ + 1]; }

  /// The first cell of a row that this process owns. Kernels may read kLookAhead cells further.
  [[nodiscard]] const Index* cells(std::size_t row) const {
    return words_.data() + (starts_[row] - starts_[first_row()]) * order_;
  }
  [[nodiscard]] float value(const Index* cell) const {
    return std::bit_cast<float>(cell[order_ - 1]);
  }

  /// Cuts the rows from `first` to `end` into `parts` runs of about equal work, where a row costs
  /// as much as `row_cost` cells besides its own.
  [[nodiscard]] std::vector<std::size_t> cut(std::size_t first, std::size_t end, std::size_t parts,
                                             std::size_t row_cost) const;

  static constexpr std::size_t kLookAhead = 24;

 private:
  class Source;
  void place_here(const Source& source, std::vector<std::vector<std::size_t>>& next);
  void place_across(const Source& source, std::vector<std::size_t>& next, const Cluster& cluster);

  std::size_t order_;
  std::size_t self_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> cuts_;
  Buffer<Index> words_;
};

/// Where among a cell's words the index along `other` lies, in a list sorted by `axis`.
[[nodiscard]] constexpr std::size_t slot_of(std::size_t other, std::size_t axis) {
  return other < axis ? other : other - 1;
}

}  // namespace tenfill::sparse
