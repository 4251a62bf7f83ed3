#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "kernels/sparse/noise_key.hpp"
#include "methods/factor/progress.hpp"

namespace tenfill::factor {

using sparse::NoiseKey;

/// The part-th stream of a step of the sampler.
[[nodiscard]] inline Random random_for(NoiseKey key, std::size_t part = 0) {
  return Random(key.seed, key.sweep, std::uint64_t{key.stream} + 1, part);
}

/// A Gamma prior on the precision of Gaussian numbers.
struct GammaPrior {
  double shape;
  double rate;

  /// A draw of the precision, given `count` numbers with this sum of squares.
  [[nodiscard]] double draw(double count, double squares, Random& random) const {
    return random.gamma(shape + count / 2) / (rate + squares / 2);
  }
  /// The log of those numbers' density with the precision summed out, up to what `count` fixes.
  [[nodiscard]] double log_evidence(double count, double squares) const;
};

/// Its rate is the square of what float32 resolves, so that exact data is fitted exactly.
inline constexpr GammaPrior kVaguePrior{0.5, 1e-14};

/// Gaussian numbers that share a precision: how many, and the sum of their squares.
struct Scatter {
  float count = 0;
  float squares = 0;
};

/// The shape of the multipliers' prior has a prior that is flat in its log, from 1 to this.
inline constexpr double kWidestShape = 300;

/// Multipliers on the precision of each of many groups, Gamma distributed with mean 1. How much
/// they differ is learned too, so groups that are alike end with multipliers near 1.
class Multipliers {
 public:
  explicit Multipliers(std::size_t groups = 0) : values(groups, 1) {}

  /// The squares are weighted by all precisions but these multipliers.
  void draw(std::span<const Scatter> groups, NoiseKey key);
  void archive(Archive& archive);

  std::vector<float> values;

 private:
  void draw_shape(std::span<const Scatter> groups, Random& random);

  double shape_ = 10;
};

/// A correlation's prior is flat in atanh(ρ), from 0 to this. That gives room to the values near 1
/// that smooth data has.
inline constexpr double kWidestAngle = 4;

/// One Metropolis step of a correlation between neighbours, which lies in [0, 1).
[[nodiscard]] double draw_correlation(double now, const std::function<double(double)>& log_density,
                                      Random& random);

}  // namespace tenfill::factor
