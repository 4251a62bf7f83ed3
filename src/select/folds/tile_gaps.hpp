#pragma once

#include <memory>

#include "select/folds/gap_maker.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// For a cube, a picture or a list. In a grid each gap is a copy of a tile of the real gaps, moved
/// somewhere else; in a list, and where the real gaps have no shape, it is one cell.
[[nodiscard]] std::unique_ptr<GapMaker> tile_gaps(const Observations& data,
                                                  std::span<const std::uint8_t> unwanted);

}  // namespace tenfill
