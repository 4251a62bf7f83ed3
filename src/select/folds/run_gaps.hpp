#pragma once

#include <memory>

#include "select/folds/gap_maker.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// For a table or a series. Each gap is a real run, moved along its own lane, with the lanes that
/// tend to be lost with it. A run at an end is held out at that end, from an earlier origin in each
/// fold. With `for_new_data`, single cells of all lanes and the last steps are held out too.
[[nodiscard]] std::unique_ptr<GapMaker> run_gaps(const Observations& grid,
                                                 std::span<const std::uint8_t> unwanted,
                                                 bool for_new_data);

}  // namespace tenfill
