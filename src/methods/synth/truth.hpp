#pragma once

#include "core/memory.hpp"
#include "tenfill/synth.hpp"

namespace tenfill {

/// The random streams of one seed, so that changing the gaps or the noise leaves the rest as it is.
enum SynthStream : std::uint64_t { kTruthStream = 1, kGapStream, kNoiseStream };

// The options that these take have been checked, and have their shape, ranks and share set.

/// The whole grid of a dense kind.
[[nodiscard]] Buffer<double> synth_truth(const SynthOptions& options);

[[nodiscard]] Synthetic synth_ratings(const SynthOptions& options);

}  // namespace tenfill
