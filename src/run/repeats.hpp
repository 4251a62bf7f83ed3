#pragma once

#include "tenfill/observations.hpp"

namespace tenfill {

/// How many observations are of a cell that was already listed.
[[nodiscard]] std::size_t count_repeats(const Observations& data);

}  // namespace tenfill
