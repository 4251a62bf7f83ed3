#pragma once

#include "select/auto/contest.hpp"
#include "select/stack/validation.hpp"

namespace tenfill {

/// Writes into the summary what the data looked like, what was tried, what was chosen and why.
/// `shares` are the blend's weights of the entries still in, averaged over the held-out cells.
void tell_story(const Observations& data, const Units& units, const Contest& contest,
                const Validation& validation, const std::vector<double>& shares, Summary& summary);

}  // namespace tenfill
