#pragma once

#include <filesystem>

#include "tenfill/model.hpp"
#include "tenfill/observations.hpp"

namespace tenfill::cli {

/// Writes constants.csv, and for each axis a CSV with the id, bias and factors of each index.
void write_factors(const Factors& factors, const std::vector<Axis>& axes,
                   const std::filesystem::path& folder);

}  // namespace tenfill::cli
