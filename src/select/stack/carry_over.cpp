#include "select/stack/carry_over.hpp"

#include <algorithm>
#include <cmath>

#include "core/moments.hpp"
#include "problem/profile.hpp"
#include "select/race/policy.hpp"

namespace tenfill {
namespace {

Cells some_gaps(const Observations& grid) {
  constexpr std::size_t kSample = 4000;
  const std::size_t thinning = (grid.values().size() - grid.count()) / kSample | 1;
  std::vector<std::size_t> gaps;
  grid.values().visit([&](auto given) {
    for (std::size_t at = 0, seen = 0; at < given.size(); ++at) {
      if (std::isnan(given[at]) && seen++ % thinning == 0) gaps.push_back(at);
    }
  });
  return Cells::at_offsets(grid.shape(), gaps);
}

}  // namespace

CarryOver::CarryOver(const Ensemble& ensemble, std::span<const std::shared_ptr<const Model>> judged,
                     const Surroundings& grid, bool went_on) {
  if (std::ranges::equal(judged, ensemble.members, {}, {}, &Member::model)) return;
  const Cells cells = some_gaps(grid.data());
  if (cells.size() == 0) return;
  const Clues clues = grid.clues(cells);
  const auto estimates_of = [&](const auto& models, auto model_of) {
    std::vector<Prediction> fits;
    for (const auto& each : models)
      fits.push_back(prediction_of(*std::invoke(model_of, each), cells));
    return ensemble.stack.apply({fits, clues, cells, ensemble.units}, ensemble.units);
  };
  const Estimates before = estimates_of(judged, std::identity());
  const Estimates after = estimates_of(ensemble.members, &Member::model);
  double shrunk = 0;
  double moved = 0;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const double spread = before.spreads[k] + 1e-9;
    shrunk += std::log(spread / (after.spreads[k] + 1e-9));
    moved += std::min(std::pow((after.values[k] - before.values[k]) / spread, 2), 4.0);
  }
  const auto count = static_cast<double>(cells.size());
  const double surer =
      std::max((moments(before.spreads).rms + 1e-9) / (moments(after.spreads).rms + 1e-9), 1.0);
  // Where a fold hides long gaps, or more cells of the same record, its fits have good reason for
  // some of their doubt. Fits to records also move by chance alone.
  spreads = std::sqrt(surer);
  const bool records = is_record_table(grid.data());
  intervals = std::pow(std::max(std::exp(shrunk / count) / surer, 1.0),
                       records ? Policy::kSmallSpreadsPowerOfRecords : Policy::kSmallSpreadsPower);
  if (went_on && !records)
    spreads = surer * std::exp(-Policy::kEarnedByMove *
                               std::clamp(moved / count - Policy::kChanceMove, 0.0, 0.3));
}

}  // namespace tenfill
