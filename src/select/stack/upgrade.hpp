#pragma once

#include "tenfill/model.hpp"

namespace tenfill {

/// Makes the state of a model of format version 1 one of version 2 that predicts the same.
/// Throws InputError where it is damaged.
void upgrade_from_version_1(ModelState& state);

}  // namespace tenfill
