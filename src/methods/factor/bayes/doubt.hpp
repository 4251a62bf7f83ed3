#pragma once

#include "methods/factor/bayes/axis_prior.hpp"

namespace tenfill::factor {

/// For each row of an axis, and last for kUnseen: the variance that not knowing the row adds to a
/// prediction. It takes the row's cells to be typical ones, each with the variance `noise(row)`.
[[nodiscard]] std::vector<float> row_doubts(const CellList& list, const Factorisation& model,
                                            std::size_t axis, const AxisPrior& prior,
                                            const std::function<double(std::size_t)>& noise);

}  // namespace tenfill::factor
