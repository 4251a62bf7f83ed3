#pragma once

#include <cstddef>
#include <vector>

#include "io/formats/cf.hpp"

namespace tenfill::io {

/// The axes of a variable. The one that horizon_axis names is `horizon` steps longer than the
/// file's.
[[nodiscard]] std::vector<Axis> cf_axes(const VariableFile& file, const FileVariable& data,
                                        std::size_t horizon = 0);

/// Coordinates with so many further steps. Throws InputError unless they only rise or only fall.
[[nodiscard]] Values continued(const FileVariable& coordinate, const Values& positions,
                               std::size_t steps);

/// Where the variable holds the ragged series or profiles of several stations end to end, gives the
/// content an axis along them and one across, and each cell its place.
void unravel_ragged(const VariableFile& file, const FileVariable& data, ArrayContent& content);

}  // namespace tenfill::io
