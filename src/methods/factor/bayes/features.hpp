#pragma once

#include "methods/factor/bayes/design.hpp"

namespace tenfill::factor {

/// What is known of each row of an axis before any value is looked at.
struct Features {
  /// The last row is for kUnseen.
  FactorMatrix rows;
  /// Where each band of columns ends. The features of a band are expected to matter equally.
  std::vector<std::size_t> bands;
};

/// A constant, which gives each column of the factors a mean; the axis's covariates; and implicit
/// feedback, since which cells of a row are listed says much about their values: the row's count
/// and its place along the axis, the counts of its partners, where its cells lie along chained
/// axes, and the leading singular vectors of who meets whom.
[[nodiscard]] Features features_of(const CellList& list, std::size_t axis,
                                   const std::vector<AxisDesign>& axes, std::uint64_t seed);

}  // namespace tenfill::factor
