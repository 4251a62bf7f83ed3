#pragma once

#include <span>

#include "tenfill/summary.hpp"

namespace tenfill {

/// NaN where there are no cells.
[[nodiscard]] Errors errors_of(std::span<const double> predicted, std::span<const double> truth);

}  // namespace tenfill
