#pragma once

#include "kernels/trees.hpp"
#include "problem/units.hpp"

namespace tenfill {

/// What the observed cells around some cells look like. It tells which fit to trust there, and how
/// far.
struct Clues {
  /// Counts, distances and positions.
  Features facts{};
  /// Values in standard form that the cell's own may be near.
  Features levels{};
  /// The kind of gap that each cell is in, under kGapKinds.
  std::vector<Index> kinds{};
  /// In a picture or map: by how much cells usually differ that are as far apart as each is from
  /// its most telling observed neighbour. Otherwise empty.
  std::vector<float> remoteness{};
  /// In series: by how much the readings before and after the gap change from one to the next.
  /// Otherwise empty.
  std::vector<float> roughness{};

  void append(const Clues& more);
};

/// In a grid: near an observed cell, further, far, in an empty fibre, beyond the last, and in a
/// series without any reading. In a list the first four go by how few observations the cell's
/// indices have.
inline constexpr std::size_t kGapKinds = 6;
inline constexpr Index kBeyondTheEnd = 4;

/// The count, mean and deviation of the observations of each index of each axis.
class IndexStatistics {
 public:
  /// Gives no clues.
  IndexStatistics() = default;
  /// `standard` has the values in standard form.
  IndexStatistics(const Observations& data, std::span<const float> standard);
  IndexStatistics(const ModelState& state, const Shape& shape);

  /// These with the first axis of `data`, whose other indices are the same.
  [[nodiscard]] IndexStatistics with_rows_of(const Observations& data, const Units& units) const;

  /// An axis of up to `few` indices has 0 for its facts.
  [[nodiscard]] Clues clues(const Cells& cells, std::size_t few = 0) const;
  [[nodiscard]] ModelState state() const;

 private:
  /// For each axis, three numbers an index.
  std::vector<std::vector<float>> axes_;
};

/// IndexStatistics, and for a grid the nearest observed cells along each axis. In a table of
/// records a cell's surroundings are its own row alone, so that a row's fill does not depend on the
/// others.
class Surroundings {
 public:
  Surroundings(const Observations& data, const Units& units);

  [[nodiscard]] const Observations& data() const { return data_; }
  [[nodiscard]] Clues clues(const Cells& cells) const;

 private:
  /// Steps to the nearest observed cell before and after each cell; 0 where there is none.
  struct Reach {
    Buffer<std::uint16_t> before;
    Buffer<std::uint16_t> after;
    /// The mean of each fibre, and the share of it that is observed.
    Buffer<float> means;
    Buffer<float> shares;
    /// In a picture or map: the variogram at 1, 2, 4 … steps, which never falls.
    std::vector<float> variogram;

    [[nodiscard]] float variance_at(std::size_t steps) const;
  };

  [[nodiscard]] Reach reach_along(std::size_t axis) const;
  /// The mean change between the next few observed cells on both sides.
  [[nodiscard]] float roughness_around(const Reach& reach, std::size_t at, std::size_t step,
                                       int changes) const;
  void add_clues(std::size_t axis, const Cells& cells, const std::vector<std::size_t>& offsets,
                 Clues& clues) const;

  Observations data_;
  bool records_;
  Buffer<float> grid_;
  IndexStatistics statistics_;
  std::vector<Reach> reaches_;
};

}  // namespace tenfill
