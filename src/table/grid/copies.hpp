#pragma once

#include <vector>

#include "table/frame.hpp"
#include "table/time/time_grid.hpp"

namespace tenfill::table {

/// Whether two rows have the same cells and gaps, as where two downloads overlap.
[[nodiscard]] bool is_copy(const Frame& frame, std::size_t row, std::size_t other);

/// The rows of a series, apart from those that are a copy of the first of their time.
class Originals {
 public:
  /// Takes no row for a copy.
  Originals() = default;
  Originals(const Frame& frame, const std::vector<Moment>& times);

  [[nodiscard]] std::size_t copies() const { return places_.size() - rows_.size(); }
  /// As lay_out_times, but a copy shares the place of its original.
  [[nodiscard]] TimeGrid lay_out(std::span<const Moment> times, Holes holes, bool calendar,
                                 std::size_t horizon = 0) const;

 private:
  std::vector<std::size_t> rows_;
  /// For each row, the place of its original in `rows_`.
  std::vector<std::size_t> places_;
};

}  // namespace tenfill::table
