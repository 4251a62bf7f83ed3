#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/observations.hpp"

namespace tenfill {

/// Describes a test tensor of known rank, with gaps.
struct SynthOptions {
  /// One of synth_kinds():
  /// - "tucker": core U(0, 1), factors U(−0.5, 0.5), scaled so that the cells sum to their count;
  /// - "cp": a sum of `rank` outer products of normal vectors;
  /// - "nonnegative": the same of vectors in U(0, 1);
  /// - "sensors": counts at sensor × day × time of day, with rush hours and quiet weekends;
  /// - "ratings": a list of values from 1 to 5 whose rows' counts follow a power law. No grid is
  ///   made, so the shape may be huge.
  std::string kind = "tucker";
  /// Empty means a shape that suits the kind.
  Shape shape{};
  /// One rank, or for "tucker" one for each axis. Empty means 3, or the axis's length if less.
  std::vector<std::size_t> rank{};
  /// The share of the cells that is observed. Unset, it is 0.3; 0.6 for "sensors" and 0.02 for
  /// "ratings".
  std::optional<double> observed{};
  /// Normal noise on the observed cells, as a share of the truth's standard deviation.
  double noise = 0;
  /// One of synth_gaps(): "random" cells, whole "fibres" along the last axis, or "blocks".
  std::string gaps = "random";
  Precision precision = Precision::float64;
  std::uint64_t seed = 0;
};

struct Synthetic {
  /// A grid with NaN in the gaps; for "ratings" a list.
  Observations given;
  /// The whole grid without noise; for "ratings" a list of other cells, a tenth as many.
  Observations truth;
};

[[nodiscard]] const std::vector<std::string>& synth_kinds();
[[nodiscard]] const std::vector<std::string>& synth_gaps();

/// The same options give the same bytes, with any number of threads. Throws InputError, naming the
/// option, for one that makes no sense or a tensor that would not fit in memory.
[[nodiscard]] Synthetic synthesize(const SynthOptions& options);

}  // namespace tenfill
