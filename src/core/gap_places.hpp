#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "tenfill/values.hpp"

namespace tenfill {

/// Where the gaps of a grid are, in two bits a cell. With it, numbers that matter only at the gaps
/// can be kept as one for each.
class GapPlaces {
 public:
  explicit GapPlaces(Values grid);

  [[nodiscard]] const Values& grid() const { return grid_; }
  [[nodiscard]] bool is_gap(std::size_t at) const {
    return ((words_[at / 64].bits >> at % 64) & 1) != 0;
  }
  /// How many gaps lie before this cell.
  [[nodiscard]] std::size_t before(std::size_t at) const {
    const Word& word = words_[at / 64];
    return word.before + std::popcount(word.bits & ((std::uint64_t{1} << at % 64) - 1));
  }

  /// What a whole grid has at the gaps.
  [[nodiscard]] Values at_gaps(const Values& whole) const;
  /// The whole grid again. Its other cells are the observed ones, or else 0.
  [[nodiscard]] Values whole(const Values& at_gaps, bool with_observed) const;

 private:
  struct Word {
    std::uint64_t bits;
    std::size_t before;
  };

  /// Calls use(cell, number of the gap) on all threads.
  template <class Use>
  void for_each_gap(Use use) const;

  Values grid_;
  /// With room for the cell after the last.
  std::vector<Word> words_;
};

}  // namespace tenfill
