#pragma once

#include <optional>

#include "tenfill/method.hpp"

namespace tenfill {

/// Fits any method as users expect: holds cells out (see Request::validate), chooses what is not
/// given, refits on all cells, and gives the model its expected error and its intervals.
[[nodiscard]] std::unique_ptr<Model> validated_fit(const Method& method, const Observations& data,
                                                   const Settings& given, const FitContext& context,
                                                   std::optional<bool> validate);

/// The summary's line for a search that ran on a sample of a long list.
[[nodiscard]] std::string sample_note(std::size_t sampled);

}  // namespace tenfill
