#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace tenfill {

/// The length of each axis. Grids are row-major: the last axis varies fastest.
using Shape = std::vector<std::size_t>;

inline constexpr std::size_t kMaxOrder = 8;

/// A position along one axis, from 0.
using Index = std::uint32_t;

/// Stands for an id that the fitted data did not have. Every model accepts it.
inline constexpr Index kUnseen = std::numeric_limits<Index>::max();

/// The number of cells, or SIZE_MAX where that overflows.
[[nodiscard]] std::size_t cell_count(const Shape& shape);

/// How far apart neighbours along each axis lie in the grid.
[[nodiscard]] Shape strides(const Shape& shape);

/// A list of cell positions, held as one column of indices for each axis. Copies share them.
class Cells {
 public:
  using Columns = std::vector<std::vector<Index>>;

  Cells() = default;
  explicit Cells(Columns columns);

  /// The cells at these offsets into a grid.
  [[nodiscard]] static Cells at_offsets(const Shape& shape, std::span<const std::size_t> offsets);

  [[nodiscard]] std::size_t order() const { return columns_ ? columns_->size() : 0; }
  [[nodiscard]] std::size_t size() const { return order() == 0 ? 0 : columns_->front().size(); }
  [[nodiscard]] std::span<const Index> axis(std::size_t n) const { return (*columns_)[n]; }

  /// Each cell's offset into a grid; SIZE_MAX for a cell with an unseen index.
  [[nodiscard]] std::vector<std::size_t> offsets(const Shape& shape) const;

  /// The cells at these places in the list.
  [[nodiscard]] Cells pick(std::span<const std::size_t> places) const;

 private:
  std::shared_ptr<const Columns> columns_;
};

}  // namespace tenfill
