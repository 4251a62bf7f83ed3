#pragma once

namespace tenfill::sparse {

// What keeps a row's system solvable in float32, on the host and on a device alike.

/// The share by which the diagonal is raised, and what is added to it besides.
inline constexpr float kDamping = 4e-6F;
inline constexpr float kLeastDiagonal = 1e-20F;
/// A pivot under this share of its diagonal is lost to rounding. The diagonal takes its place,
/// which holds that direction still.
inline constexpr float kLeastPivot = 1e-6F;

}  // namespace tenfill::sparse
