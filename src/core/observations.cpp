#include "tenfill/observations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "core/moments.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

void check_shape(const Shape& shape) {
  if (shape.empty() || shape.size() > kMaxOrder) {
    throw InputError(
        fmt::format("the data has {} axes; tenfill takes 1 to {}", shape.size(), kMaxOrder));
  }
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (shape[n] == 0) throw InputError(fmt::format("axis {} is empty: there are no cells", n));
    if (shape[n] >= kUnseen) {
      throw InputError(
          fmt::format("axis {} has {} indices; the most is {}", n, shape[n], kUnseen - 1));
    }
  }
}

void check_cells(const Shape& shape, const Cells& cells) {
  if (cells.order() != shape.size()) {
    throw InputError(
        fmt::format("the cells have {} indices each, for {} axes", cells.order(), shape.size()));
  }
  for (std::size_t n = 0; n < shape.size() && cells.size() > 0; ++n) {
    const Index top = std::ranges::max(cells.axis(n));
    if (top >= shape[n]) {
      throw InputError(fmt::format("index {} is past axis {} of length {}", top, n, shape[n]));
    }
  }
}

template <class T>
Observations listed_from(const Observations& data, std::span<const T> grid) {
  const Shape& shape = data.shape();
  Cells::Columns columns(shape.size(), std::vector<Index>(data.count()));
  std::vector<T> values;
  values.reserve(data.count());
  std::vector<Index> at(shape.size(), 0);
  for (const T value : grid) {
    if (!std::isnan(value)) {
      for (std::size_t n = 0; n < at.size(); ++n) columns[n][values.size()] = at[n];
      values.push_back(value);
    }
    for (std::size_t n = at.size(); n-- > 0 && ++at[n] == shape[n];) at[n] = 0;
  }
  return Observations::list(data.axes(), Cells(std::move(columns)), std::move(values));
}

template <class T>
Observations gridded_from(const Observations& data, std::span<const T> values) {
  const std::size_t size = cell_count(data.shape());
  require_memory(static_cast<double>(size) * (sizeof(T) + sizeof(Index)),
                 fmt::format("a whole grid of {} cells", fmt::join(data.shape(), " x ")));
  std::vector<T> grid(size, std::numeric_limits<T>::quiet_NaN());
  std::vector<Index> repeats(size, 0);
  const auto offsets = data.cells().offsets(data.shape());
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    T& mean = grid[offsets[k]];
    const Index seen = ++repeats[offsets[k]];
    mean = seen == 1 ? values[k] : mean + (values[k] - mean) / static_cast<T>(seen);
  }
  return Observations::dense(data.axes(), std::move(grid));
}

std::shared_ptr<const std::vector<Axis>> shared_axes(std::vector<Axis> axes) {
  return std::make_shared<const std::vector<Axis>>(std::move(axes));
}

}  // namespace

std::vector<Axis> plain_axes(const Shape& shape) {
  std::vector<Axis> axes;
  for (const std::size_t size : shape) axes.push_back({.size = size});
  return axes;
}

Shape shape_of(const std::vector<Axis>& axes) {
  Shape shape;
  for (const Axis& axis : axes) shape.push_back(axis.size);
  return shape;
}

Observations::Observations(Storage storage, std::shared_ptr<const std::vector<Axis>> axes,
                           Cells cells, Values values)
    : storage_(storage),
      shape_(shape_of(*axes)),
      axes_(std::move(axes)),
      cells_(std::move(cells)),
      values_(std::move(values)) {
  const bool listed = storage_ == Storage::list;
  check_shape(shape_);
  if (listed) check_cells(shape_, cells_);
  const std::size_t wanted = listed ? cells_.size() : cell_count(shape_);
  if (values_.size() != wanted) {
    throw InputError(fmt::format("there are {} values for {} cells", values_.size(), wanted));
  }
  const Moments known = extent(values_);
  count_ = known.count;
  least_ = known.least;
  most_ = known.most;
  if (least_ != -HUGE_VAL && most_ != HUGE_VAL && (!listed || count_ == wanted)) return;
  values_.visit([&](auto numbers) {
    std::size_t at = 0;
    while (listed ? std::isfinite(numbers[at]) : !std::isinf(numbers[at])) ++at;
    const Cells cell = listed ? cells_.pick({&at, 1}) : Cells::at_offsets(shape_, {&at, 1});
    std::vector<Index> place;
    for (std::size_t n = 0; n < order(); ++n) place.push_back(cell.axis(n)[0]);
    throw InputError(fmt::format("the value at index ({}) is {}", fmt::join(place, ", "),
                                 std::isnan(numbers[at]) ? "not a number" : "infinite"));
  });
}

Observations Observations::dense(const Shape& shape, Values grid) {
  return dense(plain_axes(shape), std::move(grid));
}

Observations Observations::dense(std::vector<Axis> axes, Values grid) {
  return {Storage::dense, shared_axes(std::move(axes)), {}, std::move(grid)};
}

Observations Observations::list(const Shape& shape, Cells cells, Values values) {
  return list(plain_axes(shape), std::move(cells), std::move(values));
}

Observations Observations::list(std::vector<Axis> axes, Cells cells, Values values) {
  return {Storage::list, shared_axes(std::move(axes)), std::move(cells), std::move(values)};
}

Observations Observations::to(Storage storage) const {
  if (storage == storage_) return *this;
  Observations result = values_.visit([&](auto numbers) {
    return storage == Storage::list ? listed_from(*this, numbers) : gridded_from(*this, numbers);
  });
  result.schema_ = schema_;
  return result;
}

Observations Observations::with_values(Values values) const {
  Observations result(storage_, axes_, cells_, std::move(values));
  result.schema_ = schema_;
  return result;
}

Observations Observations::with_schema(Schema schema) const {
  const auto& [axis, variables, censored, passed, fates] = schema;
  if (axis ? *axis >= order() || variables.size() != shape_[*axis] : variables.size() > 1) {
    throw InputError("the schema must have one variable for each index of its axis, or one in all");
  }
  if (axis && storage_ == Storage::dense && *axis + 1 != order()) {
    throw InputError("the variables of a grid must lie along its last axis");
  }
  const std::size_t cells = cell_count(shape_);
  if ((fates && fates->size() != cells) || (!censored.empty() && censored.back().offset >= cells)) {
    throw InputError("the schema names cells that the data does not have");
  }
  Observations result = *this;
  result.schema_ = std::make_shared<const Schema>(std::move(schema));
  return result;
}

Observations Observations::with_axes(std::vector<Axis> axes) const {
  if (shape_of(axes) != shape_) throw InputError("the axes do not have the data's lengths");
  Observations result = *this;
  result.axes_ = shared_axes(std::move(axes));
  return result;
}

}  // namespace tenfill
