#pragma once

#include "select/stack/surroundings.hpp"

namespace tenfill {

/// What one fit predicts for some cells, in the data's units. The spreads may be empty.
struct Prediction {
  std::vector<double> values;
  std::vector<double> spreads;
};

[[nodiscard]] Prediction prediction_of(const Posterior& posterior, const Cells& cells);

/// What is known of some cells before their values are, the stack's meta-features: all in standard
/// form.
struct Evidence {
  Evidence() = default;
  Evidence(const std::vector<Prediction>& fits, Clues around, const Cells& cells,
           const Units& units);

  void append(const Evidence& more);
  [[nodiscard]] std::size_t size() const { return quantities.size(); }

  /// One column for each fit. That of a fit without spreads is empty.
  Features predictions;
  Features spreads;
  Clues clues;
  std::vector<Index> quantities;
};

/// In standard form. The spread is the root mean square error to expect.
struct Estimates {
  std::vector<float> values;
  std::vector<float> spreads;
};

/// No held-out cell has judged an estimate beyond the plausible range. The looser the relation that
/// it rests on, the more it is drawn back and the wider its spread becomes.
void doubt_extrapolations(std::span<const Index> quantities, const Units& units,
                          Estimates& estimates);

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
