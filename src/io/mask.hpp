#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "tenfill/files.hpp"

namespace tenfill::io {

/// For each cell of a row-major grid, whether a mask file marks it as a gap. The mask has the
/// grid's shape, or that of its last axes, or that of one frame of `picture`.
[[nodiscard]] std::vector<std::uint8_t> read_mask(const std::filesystem::path& path,
                                                  const Shape& shape,
                                                  const std::optional<Picture>& picture = {});

/// A table's observations, with the fate of the cells that a mask marks set to Fate::leave. The
/// mask lies as the table does in a .npy file, or is one row of that.
[[nodiscard]] Observations with_cells_left(const Dataset& table, const std::filesystem::path& path);

}  // namespace tenfill::io
