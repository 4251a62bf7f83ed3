#pragma once

#include "problem/units.hpp"
#include "tenfill/context.hpp"

// The fits of `auto` that need no race.
namespace tenfill {

/// Where a grid is exactly of low rank, the fit that recovers it. Otherwise null.
[[nodiscard]] std::unique_ptr<Model> fit_if_exact(const Observations& grid, const Units& units,
                                                  double budget, const FitContext& context);

/// For data with too few cells to hold any out.
[[nodiscard]] std::unique_ptr<Model> fit_safely(const Observations& data,
                                                const FitContext& context);

}  // namespace tenfill
