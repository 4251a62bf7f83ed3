#include "tenfill/inspect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "core/wording.hpp"
#include "problem/structure.hpp"
#include "run/axes.hpp"
#include "run/columns.hpp"
#include "run/left_out.hpp"
#include "run/repeats.hpp"

namespace tenfill {
namespace {

/// How the gaps of a grid lie along one axis.
struct GapRuns {
  std::size_t axis = 0;
  std::size_t count = 0;
  std::size_t longest = 0;
  /// Runs as long as the axis.
  std::size_t fibres = 0;
};

GapRuns gap_runs(const CellMask& observed, std::size_t axis) {
  GapRuns runs{axis};
  for_each_unmarked_run(observed, axis, [&](std::size_t, std::size_t, std::size_t length) {
    ++runs.count;
    runs.longest = std::max(runs.longest, length);
    runs.fibres += length == observed.shape[axis] ? 1 : 0;
  });
  return runs;
}

/// Says whether the gaps are scattered, or along which axes they come in runs or whole fibres.
void describe_runs(const Observations& grid, const CellMask& observed,
                   std::vector<std::string>& lines) {
  const auto gaps = static_cast<double>(observed.marks.size() - grid.count());
  const double share = gaps / static_cast<double>(observed.marks.size());
  for (std::size_t n = 0; n < grid.order(); ++n) {
    const auto length = static_cast<double>(grid.shape()[n]);
    const GapRuns runs = gap_runs(observed, n);
    const double mean = gaps / static_cast<double>(runs.count);
    const double mean_if_scattered = length / (1 + (length - 1) * (1 - share));
    if (mean < 1.3 * mean_if_scattered) continue;
    const double in_fibres = static_cast<double>(runs.fibres) * length / gaps;
    lines.push_back(
        in_fibres > 0.5
            ? fmt::format("{} of the gaps lie in {} along {}.", percent(in_fibres),
                          counted(runs.fibres, "whole fibre"), axis_name(grid.axes(), n))
            : fmt::format("Gaps come in runs along {}: {:.1f} steps on average, and at most {}.",
                          axis_name(grid.axes(), n), mean, with_commas(runs.longest)));
  }
  if (lines.empty()) lines.emplace_back("Gaps are scattered.");
}

/// The spread of the observations over an axis, and its indices that have none.
void describe_counts(const std::vector<Axis>& axes, std::size_t n, std::vector<std::size_t> counts,
                     std::vector<std::string>& lines) {
  if (counts.empty() || axes[n].size < 2) return;
  const std::size_t empty = axes[n].size - counts.size();
  std::ranges::sort(counts);
  if (empty == 0 && counts.front() == counts.back()) return;
  lines.push_back(fmt::format("Each index of {} has {} to {} values, median {}{}.",
                              axis_name(axes, n), with_commas(counts.front()),
                              with_commas(counts.back()), with_commas(counts[counts.size() / 2]),
                              empty > 0 ? fmt::format("; {} with none", with_commas(empty)) : ""));
}

/// The number of observations of each index that has any. An axis may be far longer than its list.
std::vector<std::size_t> listed_counts(std::span<const Index> column) {
  std::vector<Index> sorted(column.begin(), column.end());
  std::ranges::sort(sorted);
  std::vector<std::size_t> counts;
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    if (k == 0 || sorted[k] != sorted[k - 1]) counts.push_back(0);
    ++counts.back();
  }
  return counts;
}

void describe_grid(const Observations& grid, const FillRules& rules, Inspection& inspection) {
  const CellMask observed = observed_mask(grid);
  describe_runs(grid, observed, inspection.gaps);
  for (std::size_t n = 0; n < grid.order(); ++n) {
    auto counts = marks_by_index(observed, n);
    std::erase(counts, 0);
    describe_counts(grid.axes(), n, std::move(counts), inspection.gaps);
  }
  const LeftOut left = find_left_out(grid, rules);
  inspection.uninformed = left.count - left.hidden;
  inspection.gaps.insert(inspection.gaps.end(), left.notes.begin(), left.notes.end());
}

}  // namespace

Inspection inspect(const Observations& data, const std::vector<std::size_t>& hidden_rows) {
  const Moments values = moments(data.values());
  Inspection inspection{.axes = data.axes(),
                        .storage = data.storage(),
                        .precision = data.values().precision(),
                        .observed = data.count(),
                        .repeated = count_repeats(data),
                        .missing = static_cast<double>(data.shape()[0] - hidden_rows.size()),
                        .least = values.least,
                        .mean = values.count > 0 ? values.mean : std::nan(""),
                        .most = values.most,
                        .missing_code = find_missing_code(data)};
  for (std::size_t n = 1; n < data.order(); ++n)
    inspection.missing *= static_cast<double>(data.shape()[n]);
  inspection.missing -= static_cast<double>(inspection.observed - inspection.repeated);
  Summary by_column;
  if (data.count() > 0) by_column.columns = plain_columns(data, &inspection.warnings);
  if (!by_column.columns.empty()) {
    const LeftOut left = find_left_out(data, {.fill_all = true, .hidden_rows = hidden_rows});
    count_by_column(by_column, data,
                    unfilled_gaps(data, [&](std::size_t at) { return left.is_absent(at); }));
    inspection.columns = std::move(by_column.columns);
  }
  if (const auto& fates = data.schema().fates; fates && hidden_rows.empty()) {
    inspection.missing -= static_cast<double>(std::ranges::count(*fates, Fate::absent));
  }
  for (Axis& axis : inspection.axes) {
    if (axis.periods.empty()) axis.periods = calendar_periods(axis);
  }
  if (data.count() == 0 || inspection.missing == 0) return inspection;
  if (data.storage() == Storage::dense) {
    describe_grid(data, {.hidden_rows = hidden_rows}, inspection);
    return inspection;
  }
  for (std::size_t n = 0; n < data.order(); ++n) {
    describe_counts(data.axes(), n, listed_counts(data.cells().axis(n)), inspection.gaps);
  }
  return inspection;
}

}  // namespace tenfill
