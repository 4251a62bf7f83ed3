#include "select/stack/drift.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "problem/layout.hpp"
#include "problem/structure.hpp"
#include "select/folds/holdout.hpp"

namespace tenfill {
namespace {

/// How a column's 90 % intervals fared.
struct Misses {
  double cells = 0;
  double outside = 0;
  double squares = 0;

  /// Whether more than this share lies outside, by more than chance.
  [[nodiscard]] bool exceed(double share, double deviations) const {
    return outside > std::max(share * cells, 0.1 * cells + deviations * 0.3 * std::sqrt(cells) + 1);
  }
};

/// A tenth of the numbers in the last `rows`, of which no two are neighbours.
Split last_rows_split(const Observations& grid, std::size_t rows, const Units& units) {
  constexpr std::size_t kEvery = 11;
  std::vector<std::vector<Index>> kept(grid.order());
  kept[0].resize(rows);
  std::iota(kept[0].begin(), kept[0].end(), grid.shape()[0] - rows);
  const Observations part = Layout(grid.shape(), {}, std::move(kept))
                                .inward(grid)
                                .with_schema({grid.schema().axis, grid.schema().variables});
  const std::size_t width = part.values().size() / rows;
  std::vector<std::size_t> places;
  for (std::size_t row = 1; row + 1 < rows; ++row) {
    for (std::size_t c = 3 * row % kEvery; c < width; c += kEvery) {
      const bool number = units.support(c % units.quantities()) < Units::Support::binary;
      if (number && !std::isnan(part.values()[row * width + c])) places.push_back(row * width + c);
    }
  }
  return places.empty() ? Split() : split_at(part, places);
}

std::vector<Misses> misses_in(const Split& split, const Units& units,
                              const Conditioner& condition) {
  // In deviations. A rule that was exact may be off by a rounding.
  constexpr double kSlight = 0.02;
  if (split.truth.empty()) return {};
  std::vector<Misses> all(split.train.values().size() / split.train.shape()[0]);
  const auto offsets = split.cells.offsets(split.train.shape());
  const auto posterior = condition(split.train);
  const auto values = posterior->predict(split.cells);
  const auto [lower, upper] = posterior->intervals(split.cells, 0.9);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double beyond = std::max(lower[k] - split.truth[k], split.truth[k] - upper[k]);
    Misses& own = all[offsets[k] % all.size()];
    own.cells += 1;
    own.outside += beyond > kSlight * units.scale(units.quantity(split.cells, k)) ? 1 : 0;
    own.squares += std::pow(values[k] - split.truth[k], 2);
  }
  return all;
}

}  // namespace

std::vector<double> drifts_in(const Observations& grid, const Units& units,
                              const Conditioner& condition) {
  constexpr std::size_t kGlance = 100;
  constexpr std::size_t kLook = 600;
  const std::size_t rows = grid.shape()[0];
  if (rows < kGlance || ordered_axes(grid.axes()).size() > 1) return {};
  // Nearly all data passes a glance, which costs little.
  auto all = misses_in(last_rows_split(grid, kGlance, units), units, condition);
  if (std::ranges::none_of(all, [](const Misses& own) { return own.exceed(0.5, 2); })) return {};
  if (rows > kGlance)
    all = misses_in(last_rows_split(grid, std::min(rows, kLook), units), units, condition);
  std::vector<double> drifts;
  for (const Misses& own : all)
    drifts.push_back(own.exceed(0.4, 4) ? std::sqrt(own.squares / own.cells) : 0);
  return drifts.empty() || std::ranges::max(drifts) == 0 ? std::vector<double>() : drifts;
}

}  // namespace tenfill
