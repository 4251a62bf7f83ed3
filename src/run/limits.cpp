#include "run/limits.hpp"

#include <fmt/format.h>

#include "core/wording.hpp"
#include "run/axes.hpp"

namespace tenfill {

FillLimits::FillLimits(const FillRules& rules, const std::vector<Axis>& axes,
                       const std::vector<ColumnSummary>& columns) {
  if (rules.level && !(*rules.level > 0 && *rules.level < 1)) {
    throw InputError(fmt::format("the level is {}; it must be between 0 and 1", *rules.level));
  }
  for (const Bounds& bounds : rules.bounds) {
    if (bounds.column.empty()) narrow(overall_, bounds);
  }
  const Axis& last = axes.back();
  for (std::size_t v = 0; columns.size() >= last.size && v < last.size; ++v) {
    columns_.push_back(columns[v].kind == Kind::category ? Span() : overall_);
  }
  for (const Bounds& bounds : rules.bounds) {
    if (bounds.column.empty()) continue;
    const auto column = find_index(last, bounds.column);
    if (!column) {
      throw InputError(fmt::format("the bounds name the column '{}', and the columns are {}",
                                   bounds.column,
                                   last.labels.empty() ? fmt::format("0 to {}", last.size - 1)
                                                       : first_few(last.labels, 20)));
    }
    columns_.resize(last.size, overall_);
    narrow(columns_[*column], bounds);
  }
}

void FillLimits::narrow(Span& span, const Bounds& bounds) {
  span = {std::max(bounds.least, span.least), std::min(bounds.most, span.most)};
  if (span.least <= span.most && (std::isfinite(span.least) || span.least < span.most)) return;
  throw InputError(fmt::format("the bounds{} leave no value: from {} to {}",
                               bounds.column.empty() ? "" : " of column " + bounds.column,
                               span.least, span.most));
}

void FillLimits::refuse(double value) {
  throw FitError(fmt::format(
      "the fit gave no usable answer: it predicts {}; try other settings or another method",
      value));
}

}  // namespace tenfill
