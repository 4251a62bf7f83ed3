#include "select/holdout.hpp"

#include <algorithm>
#include <cmath>

#include "select/gap_shape.hpp"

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

HoldOuts::HoldOuts(Observations data, std::span<const std::uint8_t> unwanted, std::uint64_t seed)
    : data_(std::move(data)), random_(seed, 1), used_(data_.values().size(), false) {
  if (data_.storage() == Storage::list) return;
  gaps_ = observed_mask(data_);
  for (std::size_t at = 0; at < gaps_.marks.size(); ++at) {
    gaps_.marks[at] = gaps_.marks[at] == 0 && (unwanted.empty() || unwanted[at] == 0) ? 1 : 0;
  }
  extent_ = gap_extent(gaps_, unwanted);
  for (std::size_t n = 0; n < extent_.size(); ++n) {
    // Whole cycles cut no lost day in two.
    const auto& periods = data_.axes()[n].periods;
    if (!periods.empty() && extent_[n] < data_.shape()[n] && extent_[n] > periods[0])
      extent_[n] -= extent_[n] % periods[0];
  }
  if (cell_count(extent_) > 1) tiles_ = tiles_with_gaps(gaps_, extent_);
}

std::vector<std::size_t> HoldOuts::next_gap() {
  if (!shaped()) {
    const std::size_t at = random_.below(used_.size());
    return std::isnan(data_.values()[at]) ? std::vector<std::size_t>() : std::vector{at};
  }
  const Shape& shape = data_.shape();
  const Shape steps = strides(shape);
  const std::size_t tile = tiles_[random_.below(tiles_.size())];
  // Each cell of the tile, and where it lands when the tile is moved round the grid.
  std::vector<std::pair<std::size_t, std::size_t>> moves{{0, 0}};
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const std::size_t first = tile / steps[n] % shape[n];
    // Gaps keep their time of day: outages that start together are harder than any others.
    const auto& periods = data_.axes()[n].periods;
    const std::size_t cycle =
        periods.empty() || extent_[n] == 1 || periods[0] > shape[n] ? 1 : periods[0];
    const std::size_t target = random_.below(shape[n] / cycle) * cycle + first % cycle;
    const std::size_t shift = extent_[n] == shape[n] ? 0 : target + shape[n] - first;
    decltype(moves) longer;
    for (const auto& [from, to] : moves) {
      for (std::size_t i = first; i < std::min(first + extent_[n], shape[n]); ++i) {
        longer.emplace_back(from + i * steps[n], to + (i + shift) % shape[n] * steps[n]);
      }
    }
    moves = std::move(longer);
  }
  std::vector<std::size_t> places;
  for (const auto& [from, to] : moves) {
    if (gaps_.marks[from] != 0 && !std::isnan(data_.values()[to])) places.push_back(to);
  }
  return places;
}

Split HoldOuts::next(std::size_t count) {
  if (used_count_ + count > data_.count() * 9 / 10) {
    used_.assign(used_.size(), false);
    used_count_ = 0;
  }
  std::vector<std::pair<std::size_t, std::size_t>> held;
  for (std::size_t misses = 0; held.size() < count;) {
    std::vector<std::size_t> places = next_gap();
    const std::size_t all = places.size();
    std::erase_if(places, [&](std::size_t at) { return used_[at]; });
    const bool too_many = held.size() + places.size() > std::max(2 * count, data_.count() / 4);
    if (places.empty() || 4 * places.size() < 3 * all || too_many) {
      if (!shaped() || ++misses < 300) continue;
      if (2 * held.size() >= count) break;
      // No copy of a real gap finds room, so the rest is scattered.
      tiles_.clear();
      continue;
    }
    for (const std::size_t at : places) {
      held.emplace_back(at, made_);
      used_[at] = true;
    }
    used_count_ += places.size();
    misses = 0;
    ++made_;
  }
  std::ranges::sort(held);
  std::vector<std::size_t> places;
  for (const auto& cell : held) places.push_back(cell.first);
  Split split = split_at(data_, places);
  for (const auto& cell : held) split.gaps.push_back(cell.second);
  return split;
}

std::size_t held_out_count(std::size_t observations) {
  // A fit misses what is held out, most of all where data is scarce, and so seems worse than it is.
  const std::size_t parts = observations < kScarce ? 20 : 10;
  return std::clamp<std::size_t>(observations / parts, 1, 100'000);
}

}  // namespace tenfill
