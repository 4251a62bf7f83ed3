#pragma once

#include <cstdint>
#include <string>

#include "methods/nuclear/problem.hpp"

namespace tenfill {

/// A slice with no observed cell has the least nuclear norm at 0, which is no fill. This replaces
/// each by the line between its neighbours where those are alike, and else by the mean of the other
/// slices; the published iterations keep their zeros. Returns a warning for each axis that has any.
template <class T>
[[nodiscard]] std::vector<std::string> mend_empty_slices(const NuclearProblem& problem,
                                                         std::span<const std::uint8_t> known,
                                                         T* grid);

}  // namespace tenfill
