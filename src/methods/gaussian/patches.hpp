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

  /// Takes the grid that `most_alike` searches.
  void search_in(const Field& grid);

  /// Overlapping boxes that cover the grid, on a lattice that each call shifts.
  [[nodiscard]] std::vector<std::size_t> cover(Random& random) const;

  /// A box, seen in one of the `mirrors`.
  struct Match {
    std::size_t box = 0;
    std::size_t mirror = 0;
    float distance = 0;
  };

  /// The cells of a box as it is, and mirrored through its centre.
  [[nodiscard]] const std::vector<std::vector<std::size_t>>& mirrors() const { return mirrors_; }

  /// Which of a box's cells each becomes in the mirror.
  [[nodiscard]] const std::vector<Index>& mirrored() const { return mirrored_; }

  /// The cells of a box lie in runs of this length. No run crosses a multiple of `line`.
  [[nodiscard]] std::size_t run() const { return run_; }
  [[nodiscard]] std::size_t line() const { return line_; }

  /// The first of the boxes that a box is compared with, and how far each lies from that.
  [[nodiscard]] std::size_t search_corner(std::size_t box) const;
  [[nodiscard]] std::vector<std::size_t> search_places() const;

  /// Up to `count` boxes near `box` that are most like it. The first `sorted` are in order, and the
  /// very first is `box` itself.
  [[nodiscard]] std::vector<Match> most_alike(std::size_t box, std::size_t count,
                                              std::size_t sorted) const;

 private:
  [[nodiscard]] std::size_t searched_offset(std::size_t offset) const;

  Shape shape_;
  Shape steps_;
  Shape extents_;
  /// How many boxes are searched along each axis, and the first of each row of them.
  Shape searches_;
  std::vector<std::size_t> search_rows_;
  std::size_t run_ = 0;
  std::size_t line_ = 0;
  std::vector<Index> mirrored_;
  std::size_t side_;
  std::vector<std::size_t> cells_;
  std::vector<float> window_;
  std::vector<std::vector<std::size_t>> mirrors_;
  /// The last ordered axis. In `searched_` it is the innermost, so that vectors run along it.
  std::size_t along_ = 0;
  Field searched_;
  std::vector<std::vector<std::size_t>> searched_mirrors_;
};

}  // namespace tenfill
