#pragma once

#include "select/stack/units.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// The exact completion of a grid that is exactly of low rank, which a blend could only blur. Null
/// for any other data.
[[nodiscard]] std::unique_ptr<Model> fit_if_exact(const Observations& data, const Units& units,
                                                  const FitContext& context);

/// A cautious fill, with no estimate of its error, of data too small to hold cells out of.
[[nodiscard]] std::unique_ptr<Model> fit_safely(const Observations& data, const Units& units,
                                                bool rows, const FitContext& context);

}  // namespace tenfill
