#include "select/stack/surroundings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/mask.hpp"
#include "core/parallel.hpp"
#include "core/wide.hpp"
#include "problem/profile.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

constexpr std::uint16_t kFurthest = 60000;
constexpr Index kEmptyFibre = 3;
constexpr Index kEmptySeries = 5;
/// Of so few slices or fibres, a count or a deviation would only tell the trees which one a cell is
/// in, and tell it wrongly in all the data, whose figures are not a fold's.
constexpr std::size_t kFewSlices = 64;
constexpr auto kNoClue = static_cast<float>(kNaN);

/// Of the values that are not NaN.
struct Sums {
  explicit Sums(std::size_t size = 0) : counts(size, 0), values(size, 0), squares(size, 0) {}

  /// Adds each of a row of cells to a sum of its own.
  void add_each(const float* cells, std::size_t size, std::size_t first) {
    double *count = &counts[first], *sum = &values[first], *square = &squares[first];
#pragma omp simd
    for (std::size_t k = 0; k < size; ++k) {
      const double value = std::isnan(cells[k]) ? 0 : cells[k];
      count[k] += std::isnan(cells[k]) ? 0.0F : 1.0F;
      sum[k] += value;
      square[k] += value * value;
    }
  }
  /// Adds all of them to one.
  void add_all(const float* cells, std::size_t size, std::size_t to) {
    double count = 0;
    double sum = 0;
    double square = 0;
#pragma omp simd reduction(+ : count, sum, square)
    for (std::size_t k = 0; k < size; ++k) {
      const double value = std::isnan(cells[k]) ? 0 : cells[k];
      count += std::isnan(cells[k]) ? 0.0F : 1.0F;
      sum += value;
      square += value * value;
    }
    counts[to] += count;
    values[to] += sum;
    squares[to] += square;
  }

  void add(const Sums& more) {
    for (std::size_t k = 0; k < counts.size(); ++k) {
      counts[k] += more.counts[k];
      values[k] += more.values[k];
      squares[k] += more.squares[k];
    }
  }

  std::vector<double> counts, values, squares;
};

Sums sums_by_index(const Observations& data, std::span<const float> values, std::size_t axis) {
  Sums sums(data.shape()[axis]);
  if (data.storage() == Storage::list) {
    const auto indices = data.cells().axis(axis);
    for (std::size_t k = 0; k < values.size(); ++k) sums.add_each(&values[k], 1, indices[k]);
    return sums;
  }
  const AroundAxis around(data.shape(), axis);
  const std::size_t length = around.length;
  if (around.inner > 1) {
    run_blocks(length, 8 * kBlockCells * length / values.size() + 1,
               [&](std::size_t first, std::size_t end) {
                 widely([&] {
                   for (std::size_t o = 0; o < around.outer; ++o) {
                     for (std::size_t i = first; i < end; ++i)
                       sums.add_all(&values[(o * length + i) * around.inner], around.inner, i);
                   }
                 });
               });
    return sums;
  }
  const auto sums_of_rows = [&](std::size_t first, std::size_t end) {
    Sums own(length);
    widely([&] {
      for (std::size_t o = first; o < end; ++o) own.add_each(&values[o * length], length, 0);
    });
    return own;
  };
  for (const auto& own : map_blocks(around.outer, 16 * kBlockCells / length + 64, sums_of_rows))
    sums.add(own);
  return sums;
}

/// Sets the steps to the nearest observed cell on one side, for a block of fibres.
void count_steps(const AroundAxis& around, const FibreBlock& block, bool later, const float* grid,
                 std::uint16_t* steps) {
  const std::size_t inner = around.inner;
  std::size_t row = block.cell + (later ? (around.length - 1) * inner : 0);
  std::fill_n(steps + row, block.width, 0);
  for (std::size_t i = 1; i < around.length; ++i) {
    const std::size_t last = std::exchange(row, later ? row - inner : row + inner);
#pragma omp simd
    for (std::size_t j = 0; j < block.width; ++j) {
      const int further =
          (steps[last + j] + 1) * (steps[last + j] != 0) * (steps[last + j] != kFurthest);
      steps[row + j] = static_cast<std::uint16_t>(1 + (further - 1) * std::isnan(grid[last + j]));
    }
  }
}

}  // namespace

void Clues::append(const Clues& more) {
  append_rows(facts, more.facts);
  append_rows(levels, more.levels);
  kinds.insert(kinds.end(), more.kinds.begin(), more.kinds.end());
  remoteness.insert(remoteness.end(), more.remoteness.begin(), more.remoteness.end());
  roughness.insert(roughness.end(), more.roughness.begin(), more.roughness.end());
}

IndexStatistics::IndexStatistics(const Observations& data, std::span<const float> standard) {
  // Each index also has two observations like the whole data's, whose mean is 0 and deviation 1.
  constexpr double kPrior = 2;
  axes_.resize(data.order());
  run_tasks(data.order(), [&](std::size_t n) {
    const auto [counts, sums, squares] = sums_by_index(data, standard, n);
    axes_[n].resize(3 * counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const double mean = sums[i] / (counts[i] + kPrior);
      axes_[n][3 * i] = static_cast<float>(counts[i]);
      axes_[n][3 * i + 1] = static_cast<float>(mean);
      axes_[n][3 * i + 2] =
          static_cast<float>(std::sqrt((squares[i] + kPrior) / (counts[i] + kPrior) - mean * mean));
    }
  });
}

IndexStatistics::IndexStatistics(const ModelState& state, const Shape& shape) {
  for (std::size_t n = 0; n < shape.size() && !state.arrays.empty(); ++n) {
    axes_.push_back(state.array(std::to_string(n), 3 * shape[n]).copy<float>());
  }
}

IndexStatistics IndexStatistics::with_rows_of(const Observations& data, const Units& units) const {
  IndexStatistics both = *this;
  if (!axes_.empty()) both.axes_[0] = IndexStatistics(data, units.standard(data)).axes_[0];
  return both;
}

ModelState IndexStatistics::state() const {
  ModelState state{.kind = "statistics", .shape = {1}};
  for (std::size_t n = 0; n < axes_.size(); ++n) state.arrays[std::to_string(n)] = axes_[n];
  return state;
}

Clues IndexStatistics::clues(const Cells& cells, std::size_t few) const {
  Clues clues{.kinds = std::vector<Index>(cells.size(), 0)};
  for (std::size_t n = 0; n < axes_.size(); ++n) {
    std::vector<float> counts(cells.size(), 0);
    std::vector<float> means(cells.size(), 0);
    std::vector<float> deviations(cells.size(), 1);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::size_t at = std::size_t{3} * cells.axis(n)[k];
      if (at < axes_[n].size()) {
        counts[k] = axes_[n][at];
        means[k] = axes_[n][at + 1];
        deviations[k] = axes_[n][at + 2];
      }
      const Index thinness = counts[k] == 0 ? 3 : counts[k] < 4 ? 2 : counts[k] < 20 ? 1 : 0;
      clues.kinds[k] = std::max(clues.kinds[k], thinness);
    }
    if (axes_[n].size() <= 3 * few) counts = deviations = std::vector<float>(cells.size(), 0);
    clues.facts.push_back(std::move(counts));
    clues.facts.push_back(std::move(deviations));
    clues.levels.push_back(std::move(means));
  }
  return clues;
}

Surroundings::Surroundings(const Observations& data, const Units& units)
    : data_(data), records_(is_record_table(data)), grid_(units.standard(data)) {
  if (!records_) statistics_ = IndexStatistics(data, grid_);
  if (data.storage() == Storage::list) return;
  reaches_.resize(data.order());
  run_tasks(data.order(), [&](std::size_t n) {
    if (!records_ || n > 0) reaches_[n] = reach_along(n);
  });
}

Surroundings::Reach Surroundings::reach_along(std::size_t axis) const {
  const AroundAxis around(data_.shape(), axis);
  Reach reach;
  reach.means.resize(around.outer * around.inner);
  reach.shares.resize(reach.means.size());
  for_fibre_blocks(around, [&](std::span<const FibreBlock> blocks) {
    const std::size_t first = blocks[0].fibre;
    Sums sums(blocks.back().fibre + blocks.back().width - first);
    widely([&] {
      for (const auto [fibre, cell, width] : blocks) {
        if (around.inner == 1) sums.add_all(&grid_[cell], around.length, fibre - first);
        for (std::size_t i = 0; around.inner > 1 && i < around.length; ++i)
          sums.add_each(&grid_[cell + i * around.inner], width, fibre - first);
      }
    });
    for (std::size_t k = 0; k < sums.counts.size(); ++k) {
      reach.means[first + k] = static_cast<float>(sums.values[k] / sums.counts[k]);
      reach.shares[first + k] =
          static_cast<float>(sums.counts[k] / static_cast<double>(around.length));
    }
  });
  if (data_.axes()[axis].ordered != true) return reach;

  if (ordered_axes(data_.axes()).size() > 1) {
    const Variogram variogram(data_, axis);
    // Where no pair of cells tells, they are taken to have nothing in common.
    for (std::size_t lag = 1; lag == 1 || 2 * lag <= around.length; lag *= 2) {
      const double variance = variogram.at(lag);
      const float least = reach.variogram.empty() ? 1e-9F : reach.variogram.back();
      reach.variogram.push_back(
          std::max(std::isnan(variance) ? 1 : static_cast<float>(variance), least));
    }
  }
  run_tasks(2, [&](std::size_t later) {
    Buffer<std::uint16_t>& steps = later != 0 ? reach.after : reach.before;
    steps.resize(grid_.size());
    for_fibre_blocks(around, [&](std::span<const FibreBlock> blocks) {
      for (const FibreBlock& block : blocks)
        count_steps(around, block, later != 0, grid_.data(), steps.data());
    });
  });
  return reach;
}

float Surroundings::Reach::variance_at(std::size_t steps) const {
  const auto below = static_cast<std::size_t>(std::bit_width(steps)) - 1;
  if (below + 1 >= variogram.size()) return variogram.back();
  const float beyond = static_cast<float>(steps) / static_cast<float>(std::size_t{1} << below) - 1;
  return std::lerp(variogram[below], variogram[below + 1], beyond);
}

float Surroundings::roughness_around(const Reach& reach, std::size_t at, std::size_t step,
                                     int changes) const {
  float sum = 0;
  float count = 0;
  for (const bool later : {false, true}) {
    const auto& steps = later ? reach.after : reach.before;
    std::size_t here = at;
    for (int k = 0; k <= changes && steps[here] > 0; ++k) {
      const std::size_t next = later ? here + steps[here] * step : here - steps[here] * step;
      if (k > 0) {
        sum += std::abs(grid_[next] - grid_[here]);
        count += 1;
      }
      here = next;
    }
  }
  return count > 0 ? sum / count : kNoClue;
}

void Surroundings::add_clues(std::size_t axis, const Cells& cells,
                             const std::vector<std::size_t>& offsets, Clues& clues) const {
  const Reach& reach = reaches_[axis];
  const std::size_t step = strides(data_.shape())[axis];
  const std::size_t count = offsets.size();
  const Index empty_kind = axis == time_axis_of(data_.axes()) ? kEmptySeries : kEmptyFibre;
  std::vector<float> means(count);
  std::vector<float> shares(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t fibre = offsets[k] / (step * data_.shape()[axis]) * step + offsets[k] % step;
    means[k] = reach.means[fibre];
    shares[k] = reach.shares[fibre];
    if (shares[k] == 0 && axis != data_.schema().axis && data_.shape()[axis] > 2)
      clues.kinds[k] = std::max(clues.kinds[k], empty_kind);
  }
  clues.levels.push_back(std::move(means));
  if (reach.shares.size() <= kFewSlices) std::ranges::fill(shares, 0);
  clues.facts.push_back(std::move(shares));
  const Axis& along = data_.axes()[axis];
  auto& places = clues.facts.emplace_back();
  for (const Index i : cells.axis(axis)) {
    const double place = position(along, i);
    places.push_back(static_cast<float>(
        along.periods.empty() ? place : std::fmod(place, along.periods.front())));
  }
  if (reach.before.empty()) return;

  const bool series = ordered_axes(data_.axes()).size() == 1 && axis == 0;
  auto& roughness = clues.facts.emplace_back();
  for (const std::size_t at : offsets)
    roughness.push_back(roughness_around(reach, at, step, series ? 12 : 4));
  if (series) {
    // A series with next to no readings is taken to be as rough as most are.
    constexpr float kUsual = 0.3F;
    for (const float own : roughness) clues.roughness.push_back(std::isnan(own) ? kUsual : own);
  }
  Features steps(2, std::vector<float>(count));
  Features ends(2, std::vector<float>(count));
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t at = offsets[k];
    std::pair<std::size_t, float> near{kFurthest, kNoClue};
    std::pair<std::size_t, float> far = near;
    if (reach.before[at] > 0) near = {reach.before[at], grid_[at - reach.before[at] * step]};
    if (reach.after[at] > 0) far = {reach.after[at], grid_[at + reach.after[at] * step]};
    if (far.first < near.first) std::swap(near, far);
    steps[0][k] = static_cast<float>(near.first);
    steps[1][k] = static_cast<float>(far.first);
    ends[0][k] = near.second;
    ends[1][k] = far.second;
    if (!reach.variogram.empty()) {
      clues.remoteness.resize(count, HUGE_VALF);
      clues.remoteness[k] = std::min(clues.remoteness[k], std::sqrt(reach.variance_at(near.first)));
    }
    const bool beyond = series && far.first == kFurthest && near.first < kFurthest;
    clues.kinds[k] = std::max<Index>(clues.kinds[k], beyond            ? kBeyondTheEnd
                                                     : near.first <= 2 ? 0
                                                     : near.first <= 8 ? 1
                                                                       : 2);
  }
  std::ranges::move(steps, std::back_inserter(clues.facts));
  std::ranges::move(ends, std::back_inserter(clues.levels));
}

Clues Surroundings::clues(const Cells& cells) const {
  Clues clues = statistics_.clues(cells, kFewSlices);
  if (reaches_.empty()) return clues;
  std::ranges::fill(clues.kinds, 0);
  const auto offsets = cells.offsets(data_.shape());
  for (std::size_t n = records_ ? 1 : 0; n < data_.order(); ++n)
    add_clues(n, cells, offsets, clues);
  return clues;
}

}  // namespace tenfill
