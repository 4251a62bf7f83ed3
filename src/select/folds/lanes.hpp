#pragma once

#include <array>
#include <unordered_map>

#include "tenfill/observations.hpp"

namespace tenfill {

/// A table or series as lanes along its first axis, one for each variable of each sensor, and the
/// runs of gaps in them. Where the rows have no order, each gap is a run by itself.
class Lanes {
 public:
  struct Lane {
    /// Its channels within a row.
    std::size_t first = 0;
    std::size_t width = 1;
    std::size_t observed = 0;
    /// Its first observed step, and the one after its last.
    std::size_t begin = 0;
    std::size_t end = 0;
    /// The longest run of gaps that are to be filled.
    std::size_t longest = 0;
  };
  struct Run {
    std::size_t lane;
    std::size_t start;
    std::size_t length;
  };

  Lanes(const Observations& grid, std::span<const std::uint8_t> unwanted);

  [[nodiscard]] const std::vector<Lane>& all() const { return lanes_; }
  /// Of very many, an even sample.
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] std::size_t steps() const { return grid_.shape()[0]; }
  [[nodiscard]] std::size_t offset(std::size_t lane, std::size_t step) const {
    return step * width_ + lanes_[lane].first;
  }
  /// Whether the cell was observed, and so can judge a fit.
  [[nodiscard]] bool known(std::size_t lane, std::size_t step) const;
  [[nodiscard]] bool missing(std::size_t lane, std::size_t step) const;
  /// The lanes that are missing at all these steps.
  [[nodiscard]] std::vector<std::size_t> missing_at(std::array<std::size_t, 3> steps) const;
  /// Whether the cell neither judges a fit nor is to be filled, as on a day that the file skips.
  [[nodiscard]] bool idle(std::size_t lane, std::size_t step) const {
    return !unwanted_.empty() && unwanted_[offset(lane, step)] != 0;
  }

  /// How much likelier than by chance `other` is missing where `lane` is to be filled: from 0,
  /// unless that is clearly so, to 1.
  [[nodiscard]] double together(std::size_t lane, std::size_t other);

 private:
  /// One run in every `stride`.
  struct Sample {
    std::vector<Run> runs;
    std::size_t stride = 1;

    void halve();
  };

  /// Also describes these lanes.
  [[nodiscard]] Sample find_runs(std::size_t first, std::size_t last);
  void sample_bits();

  Observations grid_;
  std::span<const std::uint8_t> unwanted_;
  std::size_t width_;
  std::vector<Lane> lanes_;
  std::vector<Run> runs_;
  /// A bit for each of a sample of the steps.
  struct Bits {
    std::vector<std::uint64_t> missing;
    std::vector<std::uint64_t> in_use;
    /// Of those in use.
    int steps = 0;
    int gaps = 0;
  };
  /// For each lane, once any is asked about.
  std::vector<Bits> bits_;
  /// For each lane that was asked about, `together` with each other; negative until it is known.
  std::unordered_map<std::size_t, std::vector<float>> together_;
};

}  // namespace tenfill
