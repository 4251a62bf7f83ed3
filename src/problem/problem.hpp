#pragma once

#include "problem/censored.hpp"
#include "problem/encoder.hpp"
#include "problem/layout.hpp"

namespace tenfill {

/// Data as methods are to see it, and the way back. All that is known of the data is found here,
/// once: its wild values, the kind of each variable, its order, its periods and its units.
struct PosedProblem {
  /// Real channels, with the limits of each in the schema. In a grid, time is the first axis of a
  /// series and the variables lie along the last.
  Observations data;
  /// For each cell of a grid, or empty: 1 at a gap that needs no fill, and at a value that was not
  /// observed and so can judge nothing.
  std::vector<std::uint8_t> unwanted{};
  /// The source's cells become those of `data` by the encoder and then the layout.
  Encoder encoder{};
  Layout layout{};
  CensoredFills censored{};
  std::vector<std::string> warnings{};
};

struct Posing {
  /// Whether the problem is for a search, which is spared wild values and sees the data in the
  /// storage and the orientation that suit it. One method by itself gets the data as it is.
  bool search = false;
  /// As in FitContext.
  bool for_new_data = false;
  /// Marks gaps that need no fill, or is empty.
  std::span<const std::uint8_t> unwanted{};
};

/// Throws InputError where the values contradict a stated kind.
[[nodiscard]] PosedProblem pose(const Observations& source, const Posing& posing);

/// New data for a fitted model, with the same variables and levels, encoded as the fitted was.
/// `fitted` has the axes and the schema of that problem's data.
[[nodiscard]] PosedProblem pose_like(const Observations& source, const Encoder& encoder,
                                     const Layout& layout, const Observations& fitted);

/// The kind of each variable of a grid, as pose() finds it, and the warnings that it gives.
[[nodiscard]] std::vector<Kind> kinds_of(const Observations& grid,
                                         std::vector<std::string>& warnings);

}  // namespace tenfill
