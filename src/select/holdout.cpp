#include "select/holdout.hpp"

#include <cmath>

#include "core/random.hpp"

namespace tenfill {
namespace {

template <class T>
Split split_grid(const Observations& data, std::span<const T> grid,
                 std::span<const std::size_t> places) {
  std::vector<T> kept(grid.begin(), grid.end());
  for (const std::size_t at : places) kept[at] = std::numeric_limits<T>::quiet_NaN();
  return {data.with_values(std::move(kept)), Cells::at_offsets(data.shape(), places), {}};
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

template <class T>
Split split_list(const Observations& data, std::span<const T> values,
                 std::span<const std::size_t> places) {
  Cells::Columns columns;
  for (std::size_t n = 0; n < data.order(); ++n) {
    columns.push_back(without_places(data.cells().axis(n), places));
  }
  return {
      Observations::list(data.axes(), Cells(std::move(columns)), without_places(values, places)),
      data.cells().pick(places),
      {}};
}

}  // namespace

Split split_at(const Observations& data, std::span<const std::size_t> places) {
  return data.values().visit([&](auto values) {
    Split split = data.storage() == Storage::dense ? split_grid(data, values, places)
                                                   : split_list(data, values, places);
    for (const std::size_t at : places) split.truth.push_back(values[at]);
    return split;
  });
}

Split hold_out(const Observations& data, double share, std::uint64_t seed) {
  Random random(seed, 1);
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < data.values().size(); ++at) {
    if (!std::isnan(data.values()[at]) && random.uniform() < share) places.push_back(at);
  }
  return split_at(data, places);
}

}  // namespace tenfill
