#pragma once

#include "tenfill/cluster.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// How many observations are of a cell that was already listed, by any process.
[[nodiscard]] std::size_t count_repeats(const Observations& data,
                                        const Cluster& cluster = kOneProcess);

}  // namespace tenfill
