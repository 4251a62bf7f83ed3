#pragma once

#include "kernels/matrix.hpp"

namespace tenfill {

/// Larger matrices go to the blocked kernels.
inline constexpr std::size_t kLargestSmall = 48;

/// Replaces a positive definite matrix by its inverse, and returns half the log of the determinant
/// that it had. Made for one small matrix after another. Throws FitError where it is not positive.
double invert_with_determinant(MatrixView<double> matrix);

}  // namespace tenfill
