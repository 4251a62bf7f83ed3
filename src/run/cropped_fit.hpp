#pragma once

#include "run/left_out.hpp"

namespace tenfill {

/// Fits a grid without the slices that stay missing, and tells the fit of the other such cells. The
/// model has the grid's whole shape, and takes the indices of those slices as unseen.
[[nodiscard]] std::unique_ptr<Model> fit_without(const Observations& data, const LeftOut& left,
                                                 Request request);

}  // namespace tenfill
