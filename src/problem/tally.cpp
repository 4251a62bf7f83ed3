#include "problem/tally.hpp"

#include <algorithm>
#include <numeric>

#include "core/mask.hpp"
#include "core/scan.hpp"

namespace tenfill {
namespace {

double skewness(std::vector<double> values) {
  const Moments all = moments(Values(std::span<const double>(values)));
  double cubes = 0;
  for (const double value : values) cubes += std::pow((value - all.mean) / all.deviation, 3);
  return cubes / static_cast<double>(values.size());
}

template <class T>
std::vector<T> without_places(std::span<const T> all, std::span<const std::size_t> places) {
  std::vector<T> kept;
  kept.reserve(all.size() - places.size());
  std::size_t from = 0;
  for (const std::size_t at : places) {
    kept.insert(kept.end(), all.data() + from, all.data() + at);
    from = at + 1;
  }
  kept.insert(kept.end(), all.data() + from, all.data() + all.size());
  return kept;
}

}  // namespace

std::vector<Moments> moments_along(const Observations& data, std::size_t axis) {
  const std::size_t length = data.shape()[axis];
  if (data.storage() == Storage::dense && axis + 1 == data.order())
    return column_moments(data.values(), length);
  std::vector<std::vector<double>> slices(length);
  if (data.storage() == Storage::list) {
    for (std::size_t k = 0; k < data.count(); ++k)
      slices[data.cells().axis(axis)[k]].push_back(data.values()[k]);
  }
  std::vector<Moments> each(length);
  run_tasks(length, [&](std::size_t i) {
    const AroundAxis around(data.shape(), axis);
    for (std::size_t o = 0; data.storage() == Storage::dense && o < around.outer; ++o) {
      data.values().visit([&](auto all) {
        const auto run = all.subspan((o * length + i) * around.inner, around.inner);
        slices[i].insert(slices[i].end(), run.begin(), run.end());
      });
    }
    each[i] = moments(std::move(slices[i]));
  });
  return each;
}

Observations without(const Observations& data, std::span<const std::size_t> places) {
  if (places.empty()) return data;
  return data.values().visit([&]<class T>(std::span<const T> values) {
    if (data.storage() == Storage::dense) {
      Buffer<T> kept = copy_of(values);
      for (const std::size_t at : places) kept[at] = std::numeric_limits<T>::quiet_NaN();
      return data.with_values(std::move(kept));
    }
    Cells::Columns columns;
    for (std::size_t n = 0; n < data.order(); ++n)
      columns.push_back(without_places(data.cells().axis(n), places));
    return Observations::list(data.axes(), Cells(std::move(columns)),
                              without_places(values, places))
        .with_schema(data.schema());
  });
}

double Tally::quantile(double share) const {
  return sorted[std::lround(share * static_cast<double>(sorted.size() - 1))];
}

double Tally::share_of(double value) const {
  const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
  return static_cast<double>(last - first) / static_cast<double>(sorted.size());
}

std::vector<double> Tally::distinct() const {
  std::vector<double> values;
  std::unique_copy(sorted.begin(), sorted.end(), std::back_inserter(values));
  return values;
}

std::vector<Tally> tallies_of(const Observations& data) {
  std::vector<Tally> tallies(variable_count(data));
  const std::size_t kept = std::clamp<std::size_t>(1'000'000 / tallies.size(), 2000, 20'000);
  // The golden ratio's multiples fall in step with no cycle of the data.
  constexpr std::uint32_t kGolden = 2654435769U;
  const double share =
      static_cast<double>(kept * tallies.size()) / static_cast<double>(data.count());
  const auto bar = static_cast<std::uint64_t>(std::min(share, 1.0) * 0x1p32);
  const std::size_t count = tallies.size();
  const bool dense = data.storage() == Storage::dense;
  const std::size_t width = dense ? count : 1;
  const auto picked = map_blocks(data.values().size() / width, 8 * kBlockCells,
                                 [bar](std::size_t first, std::size_t end) {
                                   std::vector<std::size_t> rows;
                                   for (std::size_t row = first; row < end; ++row) {
                                     if (static_cast<std::uint32_t>(row * kGolden) < bar)
                                       rows.push_back(row);
                                   }
                                   return rows;
                                 });
  constexpr std::size_t kColumnsAtOnce = 16;
  data.values().visit([&](auto values) {
    run_blocks(width, kColumnsAtOnce, [&](std::size_t first, std::size_t end) {
      for (const auto& rows : picked) {
        for (const std::size_t row : rows) {
          for (std::size_t c = first; c < end; ++c) {
            const std::size_t v =
                dense || count == 1 ? c : data.cells().axis(*data.schema().axis)[row];
            if (!std::isnan(values[row * width + c]))
              tallies[v].sorted.push_back(values[row * width + c]);
          }
        }
      }
    });
  });
  struct Part {
    double least = HUGE_VAL, most = -HUGE_VAL;
    std::size_t count = 0;
    bool whole = true;
    std::vector<double> beyond{};
  };
  std::vector<Part> sampled(count);
  run_tasks(count, [&](std::size_t v) {
    std::ranges::sort(tallies[v].sorted);
    if (!tallies[v].sorted.empty()) sampled[v] = {tallies[v].least(), tallies[v].most()};
  });
  const auto blocks =
      scan_values(data, sampled, [](auto& parts, std::size_t /*at*/, std::size_t v, double value) {
        Part& part = parts[v];
        part.count += std::isnan(value) ? 0 : 1;
        if (part.whole) part.whole = !(value > std::floor(value));
        if (value < part.least || value > part.most) part.beyond.push_back(value);
      });
  run_tasks(count, [&](std::size_t v) {
    Tally& tally = tallies[v];
    const auto known = std::ssize(tally.sorted);
    for (const auto& parts : blocks) {
      tally.count += parts[v].count;
      tally.whole &= parts[v].whole;
      tally.sorted.insert(tally.sorted.end(), parts[v].beyond.begin(), parts[v].beyond.end());
    }
    std::sort(tally.sorted.begin() + known, tally.sorted.end());
    std::ranges::inplace_merge(tally.sorted, tally.sorted.begin() + known);
  });
  return tallies;
}

double warp_of(const Observations& data, const std::vector<Tally>& tallies, std::size_t variable) {
  const Tally& tally = tallies[variable];
  const auto& variables = data.schema().variables;
  const Kind kind =
      variables.empty() ? Kind::number : variables[variable].kind.value_or(Kind::number);
  const bool may_log = data.schema().axis.has_value();
  if (kind != Kind::number && kind != Kind::count) return 1;
  if (tally.count < 10 || tally.least() < 0) return 1;
  const auto& values = tally.sorted;
  const double mean =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  if (!(tally.most() - mean > 2.5 * (mean - tally.least()))) return 1;
  if (!may_log || tally.least() == 0) return 0.5;
  std::vector<double> roots;
  std::vector<double> logs;
  for (std::size_t k = 0; k < values.size(); k += values.size() / 2000 + 1) {
    roots.push_back(std::sqrt(values[k]));
    logs.push_back(std::log(values[k]));
  }
  return std::abs(skewness(std::move(logs))) < skewness(std::move(roots)) ? 0 : 0.5;
}

}  // namespace tenfill
