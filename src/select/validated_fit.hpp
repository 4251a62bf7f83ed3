#pragma once

#include <optional>

#include "tenfill/method.hpp"

namespace tenfill {

/// Fits any method as users expect: holds cells out (see Request::validate), chooses what is not
/// given, refits on all cells, and gives the model its expected error and its intervals.
[[nodiscard]] std::unique_ptr<Model> validated_fit(const Method& method, const Observations& data,
                                                   const Settings& given, const FitContext& context,
                                                   std::optional<bool> validate);

}  // namespace tenfill
