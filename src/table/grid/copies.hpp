#pragma once

#include <vector>

#include "table/frame.hpp"

namespace tenfill::table {

/// Whether two rows have the same cells and gaps, as where two downloads overlap.
[[nodiscard]] bool is_copy(const Frame& frame, std::size_t row, std::size_t other);

/// For each row, the first of its time if it is a copy of that, and else itself.
[[nodiscard]] std::vector<std::size_t> originals_of(const Frame& frame,
                                                    const std::vector<Moment>& times);

}  // namespace tenfill::table
