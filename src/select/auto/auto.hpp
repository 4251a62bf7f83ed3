#pragma once

#include "tenfill/method.hpp"

namespace tenfill {

/// The method made of the others.
[[nodiscard]] Method auto_method();

}  // namespace tenfill
