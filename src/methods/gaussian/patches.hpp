#pragma once

#include "core/random.hpp"
#include "kernels/field/vectors.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// The small boxes of a grid, each named by the offset of its first cell. A box has a side along
/// the ordered axes, spans short unordered axes such as colour, and has one cell along the others.
class Patches {
 public:
  /// A `side` of 0 gives boxes of about a hundred cells.
  Patches(const std::vector<Axis>& axes, std::size_t side, std::size_t neighbours);

  /// The cells of a box, as offsets from its first.
  [[nodiscard]] const std::vector<std::size_t>& cells() const { return cells_; }
  /// How much each of those cells counts where boxes overlap: least at the rim.
  [[nodiscard]] const std::vector<float>& window() const { return window_; }
  [[nodiscard]] std::size_t side() const { return side_; }

  /// Overlapping boxes that cover the grid, on a lattice that each call shifts.
  [[nodiscard]] std::vector<std::size_t> cover(Random& random) const;

  /// Up to `count` boxes near `box`, the most like it first, which is `box` itself.
  [[nodiscard]] std::vector<std::size_t> most_alike(const Field& grid, std::size_t box,
                                                    std::size_t count) const;

 private:
  Shape shape_;
  Shape steps_;
  Shape extents_;
  /// How far the search looks along each axis.
  Shape reaches_;
  std::size_t side_;
  std::vector<std::size_t> cells_;
  std::vector<float> window_;
  /// A box is runs of this many contiguous cells.
  std::size_t run_ = 1;
};

}  // namespace tenfill
