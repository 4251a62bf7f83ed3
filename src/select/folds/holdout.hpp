#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "select/folds/gap_maker.hpp"
#include "tenfill/context.hpp"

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

/// Makes folds whose gaps are like the real ones, since scattered cells flatter every method when
/// the real gaps are whole days or clouds.
class HoldOuts {
 public:
  /// Of the context, the seed, the unwanted cells and whether it is for new data apply.
  HoldOuts(Observations data, const FitContext& context);

  /// About `count` observations, as far as can be not those of earlier calls.
  [[nodiscard]] Split next(std::size_t count);
  [[nodiscard]] Split next() { return next(maker_->usual_count()); }

  [[nodiscard]] const GapMaker& maker() const { return *maker_; }

 private:
  [[nodiscard]] std::size_t number_of(const MadeGap& gap);

  Observations data_;
  std::span<const std::uint8_t> unwanted_;
  Random random_;
  std::unique_ptr<GapMaker> maker_;
  std::size_t made_ = 0;
  /// For each cell of small data, the first gap that it was in.
  std::vector<std::size_t> numbers_;
};

/// How many of a fit's observations to hold out at once.
[[nodiscard]] std::size_t held_out_count(std::size_t observations);

/// Under this many observations, held-out cells say nothing reliable.
inline constexpr std::size_t kLeastToValidate = 30;

}  // namespace tenfill
