#pragma once

#include <cstdint>

namespace tenfill::portable {

/// Some cells of one row of a sorted list. A long row is cut into several, which each leave their
/// sums in a slot; a later segment without cells adds up `slots` of those, and solves.
struct RowSegment {
  std::uint64_t first;
  std::uint32_t count;
  std::uint32_t row;
  /// Its place among the rows that move.
  std::uint32_t record;
  std::uint32_t slot = kWhole;
  std::uint32_t slots = 0;

  static constexpr std::uint32_t kWhole = ~0U;
};

}  // namespace tenfill::portable
