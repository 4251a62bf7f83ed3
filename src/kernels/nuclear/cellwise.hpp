#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/matrix.hpp"

namespace tenfill {

/// The sums that a cell-wise pass gathers on its way.
using CellSums = std::array<double, 2>;

/// The cell-wise passes of the nuclear-norm methods. `known` is 1 for an observed cell, at which
/// `x` holds the observation. Each runs on the calling thread.
template <class T>
struct Cellwise {
  /// z −= m. Returns Σ(m − x)². z and x have m's size, with rows `stride` apart.
  double (*take_away)(ConstMatrix<T> m, T* z, const T* x, std::size_t stride);

  /// The end of an ADMM iteration, where each zₙ holds zₙ − Mₙ. In the gaps x falls by their mean;
  /// then zₙ = x + Λₙ/ρ, with Λₙ/ρ multiplied by `fade`. Returns Σ(Δx)² and ΣₙΣ(Λₙ/ρ)².
  CellSums (*admm_update)(std::span<T* const> z, T* x, const std::uint8_t* known, std::size_t first,
                          std::size_t count, T fade);

  /// pull += weight · (m − x), laid out as for `take_away`.
  void (*add_pull)(ConstMatrix<T> m, T* pull, const T* x, std::size_t stride, T weight);

  /// With w = x + pull in the gaps: x = w + momentum · (w − last), last = w and pull = 0.
  /// Returns Σ pull² and Σ pull · (w − last) over the gaps.
  CellSums (*follow_pull)(T* pull, T* x, T* last, const std::uint8_t* known, std::size_t count,
                          T momentum);

  /// Replaces a prediction by x − prediction where known, and by 0 elsewhere. Returns Σ of squares.
  double (*known_residual)(double* prediction, const T* x, const std::uint8_t* known,
                           std::size_t count);
};

/// The passes for this processor.
template <class T>
[[nodiscard]] Cellwise<T> cellwise();
template <>
Cellwise<float> cellwise();
template <>
Cellwise<double> cellwise();

}  // namespace tenfill
