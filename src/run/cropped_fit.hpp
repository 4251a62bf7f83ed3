#pragma once

#include "tenfill/complete.hpp"

namespace tenfill {

/// Fits a grid without the given wholly empty indices of each axis. The model has the grid's whole
/// shape, and takes those indices as unseen.
[[nodiscard]] std::unique_ptr<Model> fit_without(const Observations& data,
                                                 const std::vector<std::vector<Index>>& slices,
                                                 const Request& request);

}  // namespace tenfill
