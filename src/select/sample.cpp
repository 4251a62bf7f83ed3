#include "select/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/gather.hpp"
#include "core/random.hpp"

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

}  // namespace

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
                            gathered<double>(values_at(data, places), cluster));
}

Observations own_share(const Observations& sample, const Cluster& cluster) {
  if (cluster.size() == 1) return sample;
  const Observations list = sample.to(Storage::list);
  const std::size_t first = list.count() * cluster.self() / cluster.size();
  std::vector<std::size_t> places(list.count() * (cluster.self() + 1) / cluster.size() - first);
  std::iota(places.begin(), places.end(), first);
  return Observations::list(list.axes(), list.cells().pick(places), values_at(list, places));
}

}  // namespace tenfill
