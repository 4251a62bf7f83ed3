#pragma once

#include <cstdint>
#include <span>

#include "core/mask.hpp"
#include "core/random.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// Observations parted into those that a fit may see and those that judge it.
struct Split {
  Observations train;
  Cells cells;
  std::vector<double> truth;
  /// For each cell, the made-up gap that it is part of, numbered in the order they were made.
  std::vector<std::size_t> gaps{};
};

/// Holds out the cells at these places in data.values(), given in rising order.
[[nodiscard]] Split split_at(const Observations& data, std::span<const std::size_t> places);

/// Makes up gaps to hold out. In a grid each is a copy of a real gap, moved somewhere else, since
/// scattered cells flatter every method when the real gaps are whole days or clouds.
class HoldOuts {
 public:
  /// `unwanted` marks the gaps that will stay missing, or is empty.
  HoldOuts(Observations data, std::span<const std::uint8_t> unwanted, std::uint64_t seed);

  /// About `count` observations, as far as can be not those of earlier calls.
  [[nodiscard]] Split next(std::size_t count);

  /// Whether the gaps have a shape, or else are scattered.
  [[nodiscard]] bool shaped() const { return !tiles_.empty(); }

 private:
  /// The places of the observations under one new gap.
  [[nodiscard]] std::vector<std::size_t> next_gap();

  Observations data_;
  Random random_;
  CellMask gaps_;
  /// Gaps are copied a tile at a time: its extent, and the first cell of each that has a gap.
  Shape extent_;
  std::vector<std::size_t> tiles_;
  std::vector<bool> used_;
  std::size_t used_count_ = 0;
  std::size_t made_ = 0;
};

/// Under this many observations, each hold-out is half the usual share.
inline constexpr std::size_t kScarce = 5000;

/// How many of a fit's observations to hold out at once.
[[nodiscard]] std::size_t held_out_count(std::size_t observations);

/// Under this many observations, held-out cells say nothing reliable.
inline constexpr std::size_t kLeastToValidate = 30;

}  // namespace tenfill
