#pragma once

#include "select/folds/holdout.hpp"
#include "tenfill/compare.hpp"

namespace tenfill {

/// Throws InputError for a hiding that makes no sense on this data or would leave either side
/// empty.
[[nodiscard]] Split hide_cells(const Observations& data, const Hiding& hiding, std::uint64_t seed);

}  // namespace tenfill
