#pragma once

#include "methods/gaussian/autoregression.hpp"
#include "ops/series.hpp"

namespace tenfill {

/// Stands in for an autoregression's precision among the gaps by one of second order for each
/// sensor alone, which is banded. So one step of a solve crosses a gap of any length.
class VarPreconditioner {
 public:
  /// The gaps are offsets into rows that are `stride` apart, and must outlive this. Those before
  /// `lead` have a prior of unit variance.
  VarPreconditioner(const Array<Index>& gaps, std::size_t sensors, std::size_t stride,
                    std::size_t lead);

  /// `weights` has a row for each sensor, with the precision of each step's noise.
  void factor(const Autoregression& process, const Field& weights);
  void apply(const Floats& in, Floats& out) const { solver_.solve(in, out); }

 private:
  const Array<Index>& gaps_;
  std::size_t stride_;
  std::size_t lead_;
  /// Where each sensor's gaps begin.
  std::vector<std::size_t> firsts_;
  ops::BandSolver solver_;
};

}  // namespace tenfill
