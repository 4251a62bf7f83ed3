#pragma once

#include "methods/gaussian/patches.hpp"

namespace tenfill {

/// The mean and covariance of some patches, of which the more distant count for less.
class PatchGroup {
 public:
  PatchGroup(const Patches& patches, const Field& grid, std::span<const Patches::Match> members);

  /// Adds `prior` times the covariance of `overall` and `noise` times the identity, both at this
  /// group's scale.
  void widen(const PatchGroup& overall, double prior, double noise);

  /// The conditional means of some patches given their observed cells, one a row. `marks` are 1 at
  /// the gaps. All are solved at once by conjugate gradients, whose steps are one product
  /// each. They must be the group's first members: each is solved without its own part of the
  /// covariance, which would only hold its gaps where they are.
  [[nodiscard]] Field estimates(const Field& grid, const Field& marks,
                                std::span<const Patches::Match> solved) const;

  [[nodiscard]] const Field& covariance() const { return covariance_; }
  [[nodiscard]] float scale() const { return scale_; }

 private:
  [[nodiscard]] Field rows_of(const Field& grid, std::span<const Patches::Match> matches) const;

  const Patches& patches_;
  Field mean_;
  /// The members about the mean, each times the root of its weight.
  Field samples_;
  Field covariance_;
  /// The mean variance of a cell.
  float scale_ = 0;
};

}  // namespace tenfill
