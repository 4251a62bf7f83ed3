#pragma once

#include "kernels/field/vectors.hpp"
#include "tenfill/cells.hpp"

namespace tenfill {

/// out = Σₙ weights[n]·Lₙ·in, where Lₙ takes each cell's differences from its neighbours along
/// axis n. A weight of 0 leaves an axis out.
void laplacian(const Shape& shape, std::span<const double> weights, const float* in, float* out);

/// Doubles the resolution along an axis by a quadratic B-spline. `shape` is that of `fine`, and
/// `coarse` has half its length there, rounded up.
void refine_along(const Shape& shape, std::size_t axis, const float* coarse, float* fine);

/// The transpose of refine_along.
void coarsen_along(const Shape& shape, std::size_t axis, const float* fine, float* coarse);

}  // namespace tenfill
