#include "methods/gaussian/sensor_groups.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "problem/profile.hpp"

namespace tenfill {

Matrix<float> sensor_likeness(const float* rows, std::size_t sensors, std::size_t steps) {
  const std::size_t stride = (steps / 1000) | 1;
  const std::size_t count = (steps - 1) / stride;
  Matrix<float> likeness(sensors, sensors);
  for (const float change : {0.0F, 1.0F}) {
    Matrix<float> sample(sensors, count + 1);
    for (std::size_t s = 0; s < sensors; ++s) {
      const std::span<float> row(&sample(s, 0), count + 1);
      const float* x = rows + s * steps;
      for (std::size_t k = 0; k < count; ++k) row[k] = x[k * stride + 1] - change * x[k * stride];
      const auto scale = static_cast<float>(1 / std::sqrt(dot(row, row) + 1e-9));
      for (float& value : row) value *= scale;
    }
    Matrix<float> correlations = product(sample, Transpose::no, sample, Transpose::yes);
    scale_cells(correlations.all(), correlations.all());
    likeness.mix(1, 1, correlations);
  }
  return likeness;
}

std::vector<Index> chain_of_sensors(const Matrix<float>& likeness) {
  std::vector<float> scores(likeness.rows(), 0);
  std::vector<Index> order;
  while (order.size() < scores.size()) {
    const auto next = static_cast<Index>(std::ranges::max_element(scores) - scores.begin());
    order.push_back(next);
    scores[next] = -std::numeric_limits<float>::infinity();
    for (std::size_t s = 0; s < scores.size(); ++s)
      scores[s] = 0.9F * scores[s] + likeness(next, s);
  }
  return order;
}

std::vector<Axis> SensorGroups::largest(std::vector<Axis> axes) {
  constexpr std::size_t kGroup = 200;
  Axis& sensors = *std::ranges::max_element(
      axes, {}, [](const Axis& axis) { return axis.ordered == true ? 0 : axis.size; });
  const bool learnable = cell_count(shape_of(axes)) / sensors.size >= 2 * kGroup;
  if (sensors.ordered != true && sensors.size > kLongestLearned && learnable &&
      axes[time_axis_of(axes)].ordered == true)
    sensors = {.size = even_piece(sensors.size, kGroup), .ordered = false};
  return axes;
}

std::vector<Index> chain_along(const std::vector<Axis>& axes, std::size_t axis,
                               const Values& grid) {
  // Changes in time tell neighbours apart better than levels, which share the daily cycle.
  constexpr std::size_t kSample = 2000;
  const Shape shape = shape_of(axes);
  const AroundAxis around(shape, axis);
  const std::size_t step = strides(shape)[time_axis_of(axes)];
  const std::size_t fibres = around.outer * around.inner;
  const std::size_t count = std::min(fibres, kSample);
  const std::size_t chunk = even_piece(around.length, kMostCompared);
  std::vector<Index> chain;
  for (std::size_t first = 0; first < around.length; first += chunk) {
    Matrix<float> changes(std::min(chunk, around.length - first), count);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t fibre = k * fibres / count;
      std::size_t at =
          (fibre / around.inner * around.length + first) * around.inner + fibre % around.inner;
      for (std::size_t s = 0; s < changes.rows(); ++s, at += around.inner) {
        const double change = at >= step ? grid[at] - grid[at - step] : 0;
        changes(s, k) = std::isnan(change) ? 0 : static_cast<float>(change);
      }
    }
    for (const Index s : chain_of_sensors(sensor_likeness(&changes(0, 0), changes.rows(), count)))
      chain.push_back(static_cast<Index>(first + s));
  }
  return chain;
}

SensorGroups::SensorGroups(std::vector<Axis> axes, const Field& grid) : axes_(std::move(axes)) {
  const Shape shape = shape_of(axes_);
  const Shape cut = shape_of(largest(axes_));
  axis_ = std::ranges::mismatch(shape, cut).in1 - shape.begin();
  if (axis_ == shape.size()) return;
  const std::vector<Index> chain = chain_along(axes_, axis_, Values(std::span(grid)));
  for (std::size_t k = 0; k < chain.size(); ++k) {
    if (k % cut[axis_] == 0) members_.emplace_back();
    members_.back().push_back(chain[k]);
  }
}

std::vector<Axis> SensorGroups::axes(std::size_t group) const {
  std::vector<Axis> own = axes_;
  if (!members_.empty()) own[axis_] = {.size = members_[group].size(), .ordered = false};
  return own;
}

template <class Use>
void SensorGroups::for_each_member_cell(std::size_t group, const Use& use) const {
  const AroundAxis around(shape_of(axes_), axis_);
  const std::size_t width = members_[group].size() * around.inner;
  run_blocks(around.outer, kBlockCells / width + 1, [&](std::size_t first, std::size_t end) {
    for (std::size_t slab = first, own = first * width; slab < end; ++slab) {
      for (const Index s : members_[group]) {
        for (std::size_t k = 0; k < around.inner; ++k)
          use(own++, (slab * around.length + s) * around.inner + k);
      }
    }
  });
}

Field SensorGroups::take(std::size_t group, Field& grid) const {
  if (members_.empty()) return std::exchange(grid, {});
  Field cells(cell_count(shape_of(axes(group))));
  for_each_member_cell(group, [&](std::size_t own, std::size_t at) { cells[own] = grid[at]; });
  return cells;
}

void SensorGroups::put(std::size_t group, Field cells, Field& grid) const {
  if (members_.empty()) {
    grid = std::move(cells);
  } else {
    for_each_member_cell(group, [&](std::size_t own, std::size_t at) { grid[at] = cells[own]; });
  }
}

}  // namespace tenfill
