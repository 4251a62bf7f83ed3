#pragma once

#include "methods/gaussian/patch_group.hpp"
#include "ops/backend.hpp"
#include "tenfill/monitor.hpp"

namespace tenfill {

struct PatchGrouping {
  int group = 100;
  int solved = 24;
  double prior = 0.025;
  double noise = 0.015;
};

/// One pass over a grid, in which groups of like patches vote on the gaps. A box gets a group of
/// its own only while its gaps have too few votes.
struct PatchPoll {
  Patches& patches;
  PatchGrouping grouping;
  const Field& values;
  const Field& gaps;
  /// Each cell's squared move in the last pass, over the gaps' mean.
  const Field& unrest;

  /// For each gap, the weighted sum of its votes and then the sum of their weights. They are cast
  /// on the device where a group fits its shared memory.
  [[nodiscard]] Field votes(const Backend* device, Random random, const Monitor& monitor) const;
};

}  // namespace tenfill
