#pragma once

#include <optional>
#include <vector>

#include "core/moments.hpp"
#include "kernels/unfolding.hpp"
#include "methods/common/builder.hpp"

namespace tenfill {

/// The settings that all nuclear-norm methods have.
struct NuclearOptions {
  /// αₙ, in any unit. Unset, all axes weigh the same.
  std::optional<std::vector<double>> weights{};
};

/// One nuclear norm of the sum that is minimised.
struct NormTerm {
  /// Of the working grid. For an axis longer than all others together it is the transpose, which
  /// has the same singular values and a smaller Gram matrix.
  Unfolding unfolding;
  /// The axis of the working grid, or SIZE_MAX for one of length 1.
  std::size_t axis;
  /// αₙ. They add up to 1.
  double weight;
  /// How many of the largest singular values are left out of the norm.
  std::size_t spared;
};

/// How a completion problem is laid out for the kernels: without its axes of length 1, and the
/// longest axis last, since vectors run along that one.
struct NuclearProblem {
  /// `theta` is the share of each axis's singular values to spare. With `as_published` there is a
  /// term for each axis. Otherwise those that do nothing are left out, and equal ones are merged.
  /// Throws InputError for weights that do not fit the data.
  NuclearProblem(const Observations& given, const NuclearOptions& options, double theta,
                 bool as_published);

  /// The answer where there is nothing to minimise, as for constant data; otherwise null.
  [[nodiscard]] std::unique_ptr<Model> trivial_model() const;

  [[nodiscard]] std::size_t cells() const { return cell_count(shape); }
  /// ‖Y‖ in working units, as far as the observed cells tell.
  [[nodiscard]] double norm() const;
  /// ‖Y − its mean‖, which residuals are measured against, so that an offset such as that of
  /// kelvins does not pass for accuracy. At least what type T can resolve.
  template <class T>
  [[nodiscard]] double spread() const {
    return norm() * std::max(stats.deviation / unit, std::is_same_v<T, float> ? 0.1 : 1e-2);
  }
  /// A step's length, less what T's rounding alone may cause and is not worth waiting for. Under a
  /// threshold near that size all steps are so short, and none may pass for convergence.
  template <class T>
  [[nodiscard]] double beyond_rounding(double length, double threshold) const {
    const double rounding = 2 * std::numeric_limits<T>::epsilon() * norm();
    return threshold > 8 * rounding ? std::max(length - rounding, 0.0) : std::max(length, rounding);
  }

  Observations data;
  bool exact;
  Shape shape;
  /// The axis of the data that each working axis is.
  std::vector<std::size_t> source_axes;
  /// The longest slabs first.
  std::vector<NormTerm> terms;
  Moments stats;
  /// The data's root mean square. Working in this unit keeps squares from overflowing.
  double unit;
};

/// Adds the setting `weights`.
template <class Options>
MethodBuilder<Options>& with_weights(MethodBuilder<Options>&& builder) {
  return builder.setting("weights", &Options::weights,
                         "The weight of each axis's nuclear norm; by default all are equal.",
                         kNonNegative);
}

}  // namespace tenfill
