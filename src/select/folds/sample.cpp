#include "select/folds/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/gather.hpp"
#include "core/mask.hpp"
#include "core/random.hpp"
#include "methods/gaussian/sensor_groups.hpp"
#include "problem/layout.hpp"
#include "problem/structure.hpp"
#include "select/folds/gap_shape.hpp"

namespace tenfill {
namespace {

std::size_t sample_size(std::size_t cells, const Settings& given, Effort effort) {
  const auto tolerance = given.find("tolerance");
  const bool fixed_length =
      given.contains("iterations") &&
      (tolerance == given.end() ? given.contains("rank") : to_text(tolerance->second) == "0");
  if (fixed_length) return std::clamp<std::size_t>(cells / 16, 30'000, 500'000);
  const std::size_t least = effort == Effort::quick    ? 250'000
                            : effort == Effort::normal ? 1'000'000
                                                       : 4'000'000;
  return std::clamp(cells / 64, least, 4 * least);
}

std::vector<double> values_at(const Observations& list, std::span<const std::size_t> places) {
  std::vector<double> values;
  for (const std::size_t place : places) values.push_back(list.values()[place]);
  return values;
}

/// Where a window of this length over the indices has a share of gaps most like the whole's.
std::size_t typical_window(const std::vector<std::size_t>& gaps, std::size_t length) {
  constexpr std::size_t kTried = 16;
  const double wanted = static_cast<double>(std::reduce(gaps.begin(), gaps.end()) * length) /
                        static_cast<double>(gaps.size());
  std::size_t best = 0;
  double least = HUGE_VAL;
  for (std::size_t k = 0; k <= kTried; ++k) {
    const std::size_t first = (gaps.size() - length) * k / kTried;
    const auto own = static_cast<double>(std::reduce(&gaps[first], &gaps[first] + length));
    const double distance = std::abs(std::log((own + 0.5) / (wanted + 0.5)));
    if (distance < least) best = first;
    least = std::min(least, distance);
  }
  return best;
}

/// Sensors that move together, since each is filled from its neighbours; and one without readings,
/// if there is any. `lost` has the gaps of each.
std::vector<Index> some_sensors(const Observations& grid, const std::vector<std::size_t>& lost,
                                std::size_t count) {
  std::vector<Index> chain = chain_along(grid.axes(), 1, grid.values());
  const auto unread =
      std::ranges::find(chain, grid.shape()[0], [&](Index sensor) { return lost[sensor]; });
  if (unread != chain.end()) std::swap(*unread, chain[0]);
  chain.resize(count);
  std::ranges::sort(chain);
  return chain;
}

}  // namespace

GridPart grid_part(const Observations& grid, std::span<const std::uint8_t> unwanted, double cells) {
  Shape box = grid.shape();
  const bool lanes =
      ordered_axes(grid.axes()).size() < 2 && (grid.order() <= 2 || grid.schema().axis);
  // A mean cycle is learned only from several. Short of that, it is the sensors that are cut.
  const auto& periods = grid.axes()[0].periods;
  const std::size_t fewest_steps = lanes && !periods.empty() ? 8 * periods[0] : 0;
  // A long record of some sensors ranks the methods better than a short one of all.
  constexpr std::size_t kEnoughSensors = 100;
  if (lanes && grid.axes()[0].ordered == true && !grid.schema().axis && box.size() == 2 &&
      2 * box[1] > 3 * kEnoughSensors) {
    box[1] = std::clamp(static_cast<std::size_t>(cells) / box[0], kEnoughSensors, box[1]);
  }
  while (static_cast<double>(cell_count(box)) > cells) {
    const bool brief = box[0] <= fewest_steps;
    if (brief && (grid.schema().axis || grid.order() == 1)) break;
    std::size_t& longest =
        lanes ? box[brief ? 1 : 0]
              : *std::max_element(box.begin(), box.end() - (grid.schema().axis ? 1 : 0));
    // Fewer steps than a few for each column tell nothing of how the columns go together.
    if (longest < 10 || (lanes && !brief && longest * longest < 4 * cell_count(box) &&
                         8 * longest < grid.shape()[0]))
      break;
    longest = longest * 9 / 10;
  }
  const CellMask gaps = wanted_gaps(grid, unwanted);
  std::vector<std::vector<Index>> kept(box.size());
  for (std::size_t n = 0; n < box.size(); ++n) {
    if (box[n] == grid.shape()[n]) continue;
    const auto lost = marks_by_index(gaps, n);
    if (lanes && n > 0) {
      kept[n] = some_sensors(grid, lost, box[n]);
    } else {
      kept[n].resize(box[n]);
      std::iota(kept[n].begin(), kept[n].end(), typical_window(lost, box[n]));
    }
  }
  const Layout layout(grid.shape(), {}, std::move(kept));
  return {layout.inward(grid).with_schema(grid.schema()),
          layout.inward(std::vector(unwanted.begin(), unwanted.end()))};
}

Observations search_sample(const Observations& data, const Settings& given,
                           const FitContext& context) {
  if (data.storage() == Storage::dense) return data;
  const Cluster& cluster = *context.cluster;
  const std::size_t cells = total(data.count(), cluster);
  const auto wanted = static_cast<double>(sample_size(cells, given, context.effort));
  const double share = wanted / static_cast<double>(cells);
  // Thinning only a little would save little and spoil the expected error.
  const bool whole = share > 0.6;
  if (whole && cluster.size() == 1) return data;

  // Where the longest axis has too few rows to choose from, every so many cells are taken.
  const auto longest =
      static_cast<std::size_t>(std::ranges::max_element(data.shape()) - data.shape().begin());
  std::vector<bool> taken(data.shape()[longest], true);
  const bool by_rows = share * static_cast<double>(taken.size()) >= 100;
  Random random(context.seed, 2);
  for (std::size_t i = 0; !whole && by_rows && i < taken.size(); ++i)
    taken[i] = random.uniform() < share;
  const std::size_t step = whole || by_rows ? 1 : static_cast<std::size_t>(std::round(1 / share));
  const std::size_t own = data.count();
  const std::size_t before = cluster.add_up_earlier({&own, 1}).front();

  std::vector<std::size_t> places;
  const auto rows = data.cells().axis(longest);
  for (std::size_t k = (step - before % step) % step; k < own; k += step) {
    if (taken[rows[k]]) places.push_back(k);
  }
  return Observations::list(data.axes(), gathered(data.cells().pick(places), cluster),
                            gathered<double>(values_at(data, places), cluster))
      .with_schema(data.schema());
}

Observations own_share(const Observations& sample, const Cluster& cluster) {
  if (cluster.size() == 1) return sample;
  const Observations list = sample.to(Storage::list);
  const std::size_t first = list.count() * cluster.self() / cluster.size();
  std::vector<std::size_t> places(list.count() * (cluster.self() + 1) / cluster.size() - first);
  std::iota(places.begin(), places.end(), first);
  return Observations::list(list.axes(), list.cells().pick(places), values_at(list, places))
      .with_schema(list.schema());
}

}  // namespace tenfill
