#pragma once

#include "select/race/race.hpp"

namespace tenfill {

/// Ends a race: learns the stack, fits its members to all the data and applies it. `sampled` says
/// that the race saw only a sample of a list.
[[nodiscard]] std::unique_ptr<Model> blended_model(Race& race, const Profile& profile,
                                                   const Units& units, bool sampled,
                                                   const FitContext& context);

}  // namespace tenfill
