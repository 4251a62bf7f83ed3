#pragma once

#include "run/left_out.hpp"

// From a posterior to the values that users get: within their bounds, with intervals and draws.
namespace tenfill {

/// The grid with its gaps filled, but for those `left` out and those that the posterior has no
/// value for. The summary, which must have its columns if the data has any, gains the counts.
[[nodiscard]] Completion fill_gaps(std::shared_ptr<const Posterior> posterior, Summary summary,
                                   const Observations& grid, const LeftOut& left,
                                   const FillRules& rules, std::uint64_t seed);

/// A value for each cell.
[[nodiscard]] Completion answer(const Posterior& posterior, Summary summary,
                                const std::vector<Axis>& axes, const Cells& cells,
                                const FillRules& rules);

/// Gives the completion of these cells its draws, where the fit held cells out.
void offer_draws(Completion& result, std::shared_ptr<const Posterior> posterior,
                 const std::vector<Axis>& axes, const Cells& cells, const FillRules& rules,
                 std::uint64_t seed);

}  // namespace tenfill
