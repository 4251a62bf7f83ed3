#pragma once

#include "kernels/field/five_bands.hpp"
#include "methods/gaussian/autoregression.hpp"

namespace tenfill {

/// Stands in for an autoregression's precision among the gaps by one of second order for each
/// sensor alone, which is banded. So one step of a solve crosses a gap of any length.
class VarPreconditioner {
 public:
  /// The gaps are offsets into rows that are `stride` apart, and must outlive this. Those before
  /// `lead` have a prior of unit variance.
  VarPreconditioner(std::span<const Index> gaps, std::size_t sensors, std::size_t stride,
                    std::size_t lead);

  /// `weights` has a row for each block, with the precision of each step's noise.
  void factor(const Autoregression& process, const Field& weights);
  void apply(const Field& in, Field& out) const;

 private:
  static constexpr std::size_t kTurns = 4;

  std::span<const Index> gaps_;
  std::size_t stride_;
  std::size_t lead_;
  /// Where each sensor's gaps begin.
  std::vector<std::size_t> firsts_;
  /// Cuts the gaps into a multiple of kTurns pieces that no band joins.
  std::vector<std::size_t> cuts_{0};
  Buffer<BandRow<float>> bands_;
};

}  // namespace tenfill
