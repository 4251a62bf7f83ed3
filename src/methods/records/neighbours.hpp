#pragma once

#include <algorithm>

#include "methods/records/row_density.hpp"

namespace tenfill::records {

/// A density whose fills move towards the cells of similar rows, as far as that is seen to pay.
/// `density` must not have learned from the first `unseen` rows of the table: those show how far.
/// Unless they take `least_gain` off the squared error there, the fills stay the density's.
/// Copies and draws are the density's own.
[[nodiscard]] std::unique_ptr<RowDensity> with_neighbours(const Coding& coding,
                                                          std::shared_ptr<const RowDensity> density,
                                                          const Rows& table, std::size_t unseen,
                                                          double least_gain, std::uint64_t seed);

/// Throws InputError where the part is damaged.
[[nodiscard]] std::unique_ptr<RowDensity> with_neighbours(const Coding& coding,
                                                          std::shared_ptr<const RowDensity> density,
                                                          const ModelState& part);

/// The most cells that it learns from.
[[nodiscard]] inline std::size_t neighbour_lessons(std::size_t variables) {
  return std::clamp<std::size_t>(120 * variables, 2500, 7000);
}

}  // namespace tenfill::records
