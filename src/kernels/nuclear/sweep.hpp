#pragma once

#include <functional>
#include <optional>

#include "kernels/nuclear/cellwise.hpp"
#include "kernels/nuclear/shrinker.hpp"

namespace tenfill {

/// One iteration of a nuclear-norm method: shrink each unfolding, update the cells, and take the
/// Gram matrices for the next iteration. All three are done block by block while the block is in
/// cache, and no shrunk grid is ever stored.
template <class T>
struct Sweep {
  /// The longest slabs first.
  std::span<Shrinker<T>> shrinkers;
  /// The grid that each of them works on.
  std::span<T* const> grids;
  /// The further grid that `absorb` touches, to be fetched ahead.
  const T* shared = nullptr;

  /// Takes in a piece of one shrunk grid, whose rows lie `stride` apart from the cell `first`. It
  /// may overwrite those cells of a grid that no other shrinker reads.
  std::function<double(std::size_t term, ConstMatrix<T> shrunk, std::size_t first,
                       std::size_t stride)>
      absorb{};
  /// Called once for each cell, after it has been absorbed for every shrinker.
  std::function<CellSums(std::size_t first, std::size_t count)> update{};

  struct Totals {
    /// The sums of what the two functions returned.
    double absorbed = 0;
    CellSums updated{};
  };

  /// Finds each grid's singular vectors, side by side where the problems are small.
  void analyse(std::span<const double> thresholds, Summing summing = Summing::exact) const;

  /// Analyses, and prepares to lower each grid's singular values by its threshold.
  void shrink_by(std::span<const double> thresholds, Summing summing = Summing::exact) const {
    analyse(thresholds, summing);
    for (std::size_t term = 0; term < shrinkers.size(); ++term)
      shrinkers[term].prepare(thresholds[term]);
  }

  /// `next` is how to sum the Gram matrices; unset, the next iteration will not analyse.
  Totals run(std::optional<Summing> next) const;
};

/// Whether no singular value is left of any unfolding.
template <class T>
[[nodiscard]] bool all_shrunk_away(std::span<const Shrinker<T>> shrinkers) {
  return std::ranges::all_of(shrinkers, [](const Shrinker<T>& each) { return each.rank() == 0; });
}

}  // namespace tenfill
