#pragma once

#include "kernels/nearest.hpp"
#include "methods/records/records.hpp"

namespace tenfill::records {

/// Rows that may lend their cells to rows like them.
class Donors {
 public:
  static constexpr std::size_t kMostVariables = 256;

  /// How a donor compares with a row, over the variables that both have.
  struct Match {
    std::uint32_t donor;
    /// The log of the mean difference.
    float distance;
    float shared;
    float equal;
    /// Of the equal cells: minus the log of the chance that they would be so.
    float surprise;
  };

  Donors(std::vector<Block> variables, Rows rows);

  /// The donors nearest to a row, less the one at `self`.
  [[nodiscard]] std::vector<Match> matches(const float* row, std::size_t self = SIZE_MAX) const;

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] const std::vector<Block>& variables() const { return variables_; }
  /// Minus the log of the share of the donors that have this one's value.
  [[nodiscard]] float rarity(std::size_t donor, std::size_t variable) const {
    return rarities_(donor, variable);
  }

 private:
  using Level = NearestRows::Level;

  /// A number, or the place of a category's level.
  [[nodiscard]] float key_of(const float* row, std::size_t variable) const;
  /// Mostly by rank, so that a skewed column is not all one crowd and a few strays.
  [[nodiscard]] Level level_of(float key, std::size_t variable, float* rarity = nullptr) const;

  std::vector<Block> variables_;
  Rows rows_;
  /// Each variable's known keys.
  std::vector<std::vector<float>> sorted_;
  Rows keys_;
  Rows rarities_;
  std::vector<Level> levels_;
  std::vector<NearestRows::Cost> costs_;
  NearestRows nearest_;
};

}  // namespace tenfill::records
