#pragma once

#include "tenfill/files.hpp"

namespace tenfill::io {

/// The data with what the tables of ReadOptions::side say of its axes.
[[nodiscard]] Observations with_side(Observations data, const ReadOptions& options);

}  // namespace tenfill::io
