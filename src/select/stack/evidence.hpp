#pragma once

#include "select/stack/stack.hpp"

namespace tenfill {

using Members = std::vector<std::shared_ptr<const Model>>;

/// What one fit says of some cells, in the data's units. The spreads may be empty.
struct Opinion {
  std::vector<double> values;
  std::vector<double> spreads;
};

[[nodiscard]] Opinion opinion_of(const Model& model, const Cells& cells);
[[nodiscard]] std::vector<Opinion> opinions_of(const Members& members, const Cells& cells);

/// How many kinds of cell a blend tells apart: a table's columns, or else the kinds of gap.
[[nodiscard]] std::size_t kind_count(const Units& units);

[[nodiscard]] Evidence gather_evidence(const std::vector<Opinion>& opinions, Clues clues,
                                       const Cells& cells, const Units& units);

[[nodiscard]] std::vector<float> standard_values(std::span<const double> values, const Cells& cells,
                                                 const Units& units);

/// Estimates in the data's units and domain.
[[nodiscard]] std::vector<double> plain_values(std::span<const float> values, const Cells& cells,
                                               const Units& units);
[[nodiscard]] std::vector<double> plain_spreads(std::span<const float> spreads, const Cells& cells,
                                                const Units& units);

/// values ± half_widths, which are in standard form, within the domain but never beside the value.
[[nodiscard]] Intervals intervals_around(const std::vector<double>& values,
                                         std::span<const double> half_widths, const Cells& cells,
                                         const Units& units);

}  // namespace tenfill
