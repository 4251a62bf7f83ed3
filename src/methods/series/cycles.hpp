#pragma once

#include <functional>

#include "kernels/field/vectors.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The cycles of an axis. Those that were found in the data are measured again over the whole of
/// these series, since an error of one step in a thousand soon adds up to half a cycle.
[[nodiscard]] std::vector<double> exact_cycles(const Axis& time, const Field& rows);

/// Throws InputError where they are damaged.
[[nodiscard]] std::vector<double> saved_cycles(const ModelState& state);

/// The longest of these cycles, in whole steps, that is short enough for matching_phase.
[[nodiscard]] std::size_t matchable_period(std::span<const double> cycles);

/// The step of a cycle at which series without a clock begin, by least squares. `cycle(s)` is the
/// mean of series s over one whole cycle.
[[nodiscard]] std::size_t matching_phase(
    const Field& rows, std::size_t length,
    const std::function<std::vector<float>(std::size_t)>& cycle);

}  // namespace tenfill
