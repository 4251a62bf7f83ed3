#include "io/formats/cf_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/memory.hpp"
#include "io/formats/cf_roles.hpp"
#include "io/formats/cf_time.hpp"
#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using Dimension = FileVariable::Dimension;

bool strictly_monotonic(const Values& positions) {
  const double sign = positions.size() > 1 && positions[1] < positions[0] ? -1 : 1;
  for (std::size_t at = 1; at < positions.size(); ++at) {
    if (!(sign * (positions[at] - positions[at - 1]) > 0)) return false;
  }
  return !positions.empty() && std::isfinite(positions[0]) &&
         std::isfinite(positions[positions.size() - 1]);
}

std::vector<std::string> number_labels(const Values& positions) {
  std::vector<std::string> labels;
  positions.visit([&](auto numbers) {
    for (const auto number : numbers) labels.push_back(fmt::format("{}", number));
  });
  return labels;
}

/// The axis that a dimension's coordinates describe. They may be empty.
Axis coordinate_axis(const std::string& name, std::size_t size, const FileVariable& coordinate,
                     const Values& positions) {
  Axis axis{.size = size, .name = name, .labels = coordinate.words};
  axis.time = is_time(coordinate) || table::is_among(name, "time");
  const bool spatial = table::is_among(coordinate["axis"].text, "x|y|z") ||
                       table::is_among(name, "lat|latitude|lon|longitude|depth");
  if (positions.empty() && (axis.time || spatial)) axis.ordered = true;
  if (!strictly_monotonic(positions)) return axis;

  // Rising numbers without units may be no more than the ids of stations.
  if (axis.time || spatial || !coordinate["units"].text.empty()) axis.ordered = true;
  if (const auto time = CfTime::of(coordinate)) time->describe(positions, axis);
  if (axis.labels.empty()) axis.labels = number_labels(positions);
  return axis;
}

/// The variable of the dimension's name, or else a variable of times that lies along it.
const FileVariable* coordinate_of(const VariableFile& file, const FileVariable& data,
                                  const Dimension& dimension, std::size_t size) {
  const FileVariable* own = file.find(dimension.coordinate);
  if (own != nullptr && (own->array.shape == Shape{size} || own->words.size() == size)) return own;
  for (const FileVariable* other : file.coordinates_of(data)) {
    if (other->lies_along(dimension) && is_time(*other) &&
        strictly_monotonic(file.values(*other))) {
      return other;
    }
  }
  return nullptr;
}

/// Adds the names and places of stations.
void describe_stations(const VariableFile& file, const Dimension& dimension, Axis& axis) {
  for (const FileVariable& other : file.variables) {
    const bool numbers = other.array.type.supported() && other.array.shape == Shape{axis.size};
    if (dimension.name.empty() || other.dimensions.empty() ||
        other.dimensions.front().name != dimension.name) {
      continue;
    }
    if (axis.labels.empty() && other.attributes.contains("cf_role")) {
      const auto ids = numbers ? number_labels(file.values(other)) : other.words;
      if (std::set(ids.begin(), ids.end()).size() == axis.size) axis.labels = ids;
    }
    if (const auto role = place_role(other); role && numbers) {
      const Values values = file.values(other);
      const auto known = values.copy<double>();
      if (std::ranges::all_of(known, [](double value) { return std::isnan(value); })) continue;
      axis.covariates.push_back({leaf_name(other.name), *role, values});
    }
  }
}

Axis dimension_axis(const VariableFile& file, const FileVariable& data, const Dimension& dimension,
                    std::size_t size, std::size_t horizon) {
  const FileVariable none;
  const FileVariable* found = coordinate_of(file, data, dimension, size);
  const FileVariable& coordinate = found != nullptr ? *found : none;
  Values positions;
  if (found != nullptr && coordinate.array.type.supported()) positions = file.values(coordinate);
  if (found != nullptr && horizon > 0) positions = continued(coordinate, positions, horizon);
  Axis axis = coordinate_axis(dimension.name, size + horizon, coordinate, positions);
  if (axis.ordered != true && horizon == 0) describe_stations(file, dimension, axis);
  return axis;
}

/// The station of each sample, and the variable that says so; null if the data is not ragged.
const FileVariable* find_stations(const VariableFile& file, const FileVariable& data,
                                  std::vector<std::size_t>& stations) {
  const std::size_t samples = data.array.shape.front();
  for (const FileVariable& other : file.variables) {
    if (other.array.shape.size() != 1 || !other.array.type.supported()) continue;
    const bool counts = other["sample_dimension"].text == data.dimensions.front().name;
    const bool indices = other.attributes.contains("instance_dimension") &&
                         other.lies_along(data.dimensions.front());
    if (!counts && !indices) continue;
    const std::vector<double> numbers = file.values(other).copy<double>();
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const double room = static_cast<double>(counts ? samples - stations.size() : kUnseen - 1);
      if (numbers[k] < 0 || numbers[k] > room) {
        throw InputError(fmt::format("{} has the value {:g} at index {}, which does not suit {}",
                                     other.name, numbers[k], k, data.name));
      }
      const bool blank = std::isnan(numbers[k]);
      const std::size_t number = blank ? 0 : static_cast<std::size_t>(numbers[k]);
      if (counts) stations.insert(stations.end(), number, k);
      if (!counts) stations.push_back(blank ? ArrayContent::kNowhere : number);
    }
    stations.resize(samples, ArrayContent::kNowhere);
    return &other;
  }
  return nullptr;
}

Axis station_axis(const VariableFile& file, const FileVariable& index,
                  const std::vector<std::size_t>& stations) {
  const std::string& named = index["instance_dimension"].text;
  Dimension dimension{named.empty() ? index.dimensions.front().name : named};
  std::size_t size = 1;
  for (const std::size_t station : stations) {
    if (station != ArrayContent::kNowhere) size = std::max(size, station + 1);
  }
  for (const FileVariable& other : file.variables) {
    if (!other.lies_along(dimension)) continue;
    size = std::max(size, other.array.shape.front());
    dimension = other.dimensions.front();
  }
  return dimension_axis(file, index, dimension, size, 0);
}

/// The variable that tells the time, or else the height, of each sample; or null.
const FileVariable* sample_coordinate(const VariableFile& file, const Dimension& samples) {
  const FileVariable* found = nullptr;
  for (const FileVariable& other : file.variables) {
    if (!other.lies_along(samples) || !other.array.type.supported()) continue;
    if (is_time(other)) return &other;
    if (found == nullptr && place_role(other) == Covariate::Role::number) found = &other;
  }
  return found;
}

}  // namespace

std::vector<Axis> cf_axes(const VariableFile& file, const FileVariable& data, std::size_t horizon) {
  std::vector<Axis> axes;
  const auto axis = [&](std::size_t n, std::size_t steps) {
    return dimension_axis(file, data, data.dimensions[n], data.array.shape[n], steps);
  };
  for (std::size_t n = 0; n < data.dimensions.size(); ++n) axes.push_back(axis(n, 0));
  if (horizon > 0 && !axes.empty()) axes[horizon_axis(axes)] = axis(horizon_axis(axes), horizon);
  return axes;
}

Values continued(const FileVariable& coordinate, const Values& positions, std::size_t steps) {
  if (positions.size() < 2 || !strictly_monotonic(positions)) {
    throw InputError(fmt::format(
        "--horizon cannot continue {}: it needs two or more numbers or times that rise or fall",
        coordinate.name));
  }
  require_memory(static_cast<double>(steps) * 64, "the steps of --horizon");
  std::vector<double> all = positions.copy<double>();
  const double last = all.back();
  const double step = std::copysign(usual_step(positions), last - all.front());
  const auto time = CfTime::of(coordinate);
  const std::vector<double> months =
      time ? time->next_months(positions, steps) : std::vector<double>();
  for (std::size_t k = 0; k < steps; ++k) {
    all.push_back(months.empty() ? last + static_cast<double>(k + 1) * step : months[k]);
  }
  return Values(std::move(all)).to(positions.precision());
}

void unravel_ragged(const VariableFile& file, const FileVariable& data, ArrayContent& content) {
  // Samples are lined up by their coordinate unless the grid would then be mostly empty.
  constexpr std::size_t kMostCellsPerSample = 8;
  if (data.dimensions.empty() || data.dimensions.front().name.empty()) return;
  std::vector<std::size_t> stations;
  const FileVariable* index = find_stations(file, data, stations);
  if (index == nullptr) return;
  const Axis across = station_axis(file, *index, stations);
  const FileVariable* coordinate = sample_coordinate(file, data.dimensions.front());
  const Values positions = coordinate != nullptr ? file.values(*coordinate) : Values();
  const auto key = [&](std::size_t at) {
    return std::pair(stations[at],
                     positions.empty() || std::isnan(positions[at]) ? HUGE_VAL : positions[at]);
  };
  std::vector<std::size_t> order;
  std::set<double> seen;
  for (std::size_t at = 0; at < stations.size(); ++at) {
    if (stations[at] == ArrayContent::kNowhere) continue;
    order.push_back(at);
    seen.insert(key(at).second);
  }
  std::ranges::stable_sort(order, {}, key);
  const std::vector<double> marks(seen.begin(), seen.end());
  const bool lined_up = !marks.empty() && std::isfinite(marks.back()) &&
                        marks.size() * across.size <= kMostCellsPerSample * order.size() &&
                        std::ranges::adjacent_find(order, {}, key) == order.end();

  const std::size_t width = cell_count(data.array.shape) / stations.size();
  content.places.assign(stations.size() * width, ArrayContent::kNowhere);
  Axis along{.size = 1, .name = data.dimensions.front().name};
  for (std::size_t k = 0, rank = 0; k < order.size(); ++k) {
    const std::size_t at = order[k];
    rank = k > 0 && stations[order[k - 1]] == stations[at] ? rank + 1 : 0;
    const std::size_t row =
        lined_up ? std::ranges::lower_bound(marks, positions[at]) - marks.begin() : rank;
    along.size = std::max(along.size, row + 1);
    for (std::size_t cell = 0; cell < width; ++cell) {
      content.places[at * width + cell] = (row * across.size + stations[at]) * width + cell;
    }
  }
  if (lined_up)
    along = coordinate_axis(leaf_name(coordinate->name), along.size, *coordinate, marks);
  along.ordered = true;
  content.axes.front() = across;
  content.axes.insert(content.axes.begin(), std::move(along));
  content.details.push_back(fmt::format("{} cuts it into {} series", index->name, across.size));
}

}  // namespace tenfill::io
