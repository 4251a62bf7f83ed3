#pragma once

#include <span>

#include "core/mask.hpp"

namespace tenfill {

/// The gaps of a grid, less those marked `unwanted`.
[[nodiscard]] CellMask wanted_gaps(const Observations& grid,
                                   std::span<const std::uint8_t> unwanted);

/// Lengths along each axis: 1 where the gaps are scattered, the whole axis where they are whole
/// fibres.
struct GapExtent {
  /// Holds typical gaps whole.
  Shape tile;
  /// Gaps further apart than this are independent.
  Shape reach;
};

/// Cells marked `unwanted` count as neither gaps nor observed.
[[nodiscard]] GapExtent gap_extent(const CellMask& gaps, std::span<const std::uint8_t> unwanted);

/// Where many gaps are scattered and some lie in runs too long for chance, unmarks the scattered
/// ones and gives their share. Copied with the runs, they would double their own density there.
[[nodiscard]] double unmark_scattered(CellMask& gaps, std::span<const std::uint8_t> unwanted);

/// The offset of the first cell of each such tile that has a gap.
[[nodiscard]] std::vector<std::size_t> tiles_with_gaps(const CellMask& gaps, const Shape& extent);

}  // namespace tenfill
