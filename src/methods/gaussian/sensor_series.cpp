#include "methods/gaussian/sensor_series.hpp"

#include <algorithm>
#include <cmath>

#include "problem/structure.hpp"

namespace tenfill {

SensorSeries::SensorSeries(const Observations& data, std::size_t axis, const Values& start,
                           std::size_t lead)
    : grid_(data, start, axis == 0 ? WorkingGrid::Scaling::columns : WorkingGrid::Scaling::whole,
            data.values().size() / data.shape()[0]),
      length_(data.shape()[axis]),
      inner_(strides(data.shape())[axis]),
      lead_(lead),
      units_(grid_.values.size() / length_) {
  constexpr std::size_t kLeastCycles = 6;
  const auto& periods = data.axes()[axis].periods;
  if (!periods.empty() && kLeastCycles * periods.front() <= length_) period_ = periods.front();
  cycles_.assign(sensors() * period_, 0);
  values.assign(sensors() * steps(), 0);
  gaps.assign(values.size(), 1);
  for (std::size_t sensor = 0; sensor < sensors(); ++sensor) standardise(sensor);
}

void SensorSeries::standardise(std::size_t sensor) {
  float* series = &values[sensor * steps() + lead_];
  float* gap = &gaps[sensor * steps() + lead_];
  float* cycle = &cycles_[sensor * period_];
  // The start counts a little, for the phases that are never observed.
  std::vector<double> sums(period_, 0);
  std::vector<double> counts(period_, 0);
  for (std::size_t t = 0; t < length_; ++t) {
    series[t] = grid_.values[offset(sensor, t)];
    gap[t] = grid_.gaps[offset(sensor, t)];
    const double weight = 1 - 0.9 * gap[t];
    sums[t % period_] += weight * series[t];
    counts[t % period_] += weight;
  }
  for (std::size_t p = 0; p < period_; ++p) cycle[p] = static_cast<float>(sums[p] / counts[p]);
  for (std::size_t t = 0; t < length_; ++t) series[t] -= cycle[t % period_];
  const double unit =
      std::sqrt(dot({series, length_}, {series, length_}) / static_cast<double>(length_));
  units_[sensor] = static_cast<float>(unit);
  for (std::size_t t = 0; unit > 0 && t < length_; ++t) series[t] /= units_[sensor];
  // A lead that repeats the opening steps leaves no jump for the first regression to learn.
  for (std::size_t back = 1; back <= lead_; ++back) *(series - back) = series[(back - 1) % length_];
}

Values SensorSeries::restore(const Field& filled) const {
  Field grid(grid_.values.size());
  for (std::size_t s = 0; s < sensors(); ++s) {
    for (std::size_t t = 0; t < length_; ++t) {
      grid[offset(s, t)] =
          cycles_[s * period_ + t % period_] + units_[s] * filled[s * steps() + lead_ + t];
    }
  }
  return grid_.restore(grid);
}

}  // namespace tenfill
