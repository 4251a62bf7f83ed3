#pragma once

#include "tenfill/cluster.hpp"
#include "tenfill/observations.hpp"

namespace tenfill::cli {

/// This process's part of a list, as it was read, with the axes and indices that reading the whole
/// list would have given.
[[nodiscard]] Observations join_shares(const Observations& own, const Cluster& cluster);

/// The cells of all processes, for a model file. None where the processes share a list too long for
/// one of them to hold.
[[nodiscard]] Cells cells_to_save(const Observations& own, const Cluster& cluster);

}  // namespace tenfill::cli
