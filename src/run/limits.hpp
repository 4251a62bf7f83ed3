#pragma once

#include <algorithm>
#include <cmath>

#include "tenfill/complete.hpp"

namespace tenfill {

/// FillRules::bounds as one range for each index of the last axis.
class FillLimits {
 public:
  /// Throws InputError for an unknown column, for bounds that leave no value, and for a bad level.
  /// Bounds on all cells leave the categories among `columns` alone.
  FillLimits(const FillRules& rules, const std::vector<Axis>& axes,
             const std::vector<ColumnSummary>& columns = {});

  /// The nearest T to `value` within the column's bounds. Throws FitError where that is not finite.
  template <class T>
  [[nodiscard]] T keep(double value, std::size_t column) const {
    if (!std::isfinite(value)) refuse(value);
    const Span& span = column < columns_.size() ? columns_[column] : overall_;
    constexpr T kLargest = std::numeric_limits<T>::max();
    T kept = static_cast<T>(std::clamp(value, span.least, span.most));
    if (!std::isfinite(kept)) refuse(kept);
    if (kept < span.least) kept = std::nextafter(kept, kLargest);
    if (kept > span.most) kept = std::nextafter(kept, -kLargest);
    return kept;
  }

 private:
  struct Span {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
  };

  static void narrow(Span& span, const Bounds& bounds);
  [[noreturn]] static void refuse(double value);

  Span overall_;
  std::vector<Span> columns_;
};

}  // namespace tenfill
