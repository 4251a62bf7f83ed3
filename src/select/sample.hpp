#pragma once

#include "tenfill/method.hpp"

namespace tenfill {

/// The observations on which to choose a method's settings: all of them, unless they are a long
/// list. Of that it takes whole rows of the longest axis, so that these keep their counts. It takes
/// fewer where `given` fixes the length of the final fit, so as to stay small beside it.
///
/// In a cluster every process gets the same sample as a single one would.
[[nodiscard]] Observations search_sample(const Observations& data, const Settings& given,
                                         const FitContext& context);

/// This process's part of observations that all processes hold.
[[nodiscard]] Observations own_share(const Observations& sample, const Cluster& cluster);

}  // namespace tenfill
