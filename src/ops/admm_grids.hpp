#pragma once

#include <memory>

#include "kernels/nuclear/sweep.hpp"
#include "ops/backend.hpp"

namespace tenfill::ops {

/// The grids of the ADMM of nuclear norms, on the host or on a device: X, and for each shrinker
/// Zₙ = X + Λₙ/ρ.
template <class T>
class AdmmGrids {
 public:
  /// `x` and `known`, which is 1 for an observed cell, must outlive this, as must the shrinkers.
  /// It stays on the host where the device has no room, or a Gram matrix would be too large.
  [[nodiscard]] static std::unique_ptr<AdmmGrids> on(const Backend* device,
                                                     std::span<Shrinker<T>> shrinkers,
                                                     std::span<T> x,
                                                     std::span<const std::uint8_t> known);
  virtual ~AdmmGrids() = default;

  /// Shrinks each Zₙ by its threshold, and ends the iteration as Cellwise::admm_update does.
  virtual typename Sweep<T>::Totals step(std::span<const double> thresholds, Summing summing,
                                         T fade) = 0;

  /// Brings `x` up to date.
  virtual void fetch() = 0;
};

}  // namespace tenfill::ops
