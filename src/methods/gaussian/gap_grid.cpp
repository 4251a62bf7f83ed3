#include "methods/gaussian/gap_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "tenfill/error.hpp"

namespace tenfill {

GapGrid::GapGrid(Field values, const Field& marks) : values_(std::move(values)) {
  if (values_.size() > std::numeric_limits<Index>::max()) {
    throw InputError(
        fmt::format("this method takes up to {} cells", std::numeric_limits<Index>::max()));
  }
  gaps_.resize(1 + std::ranges::count_if(marks, [](float mark) { return mark > 0; }));
  std::size_t count = 0;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    gaps_[count] = static_cast<Index>(at);
    count += marks[at] > 0 ? 1 : 0;
  }
  gaps_.pop_back();
}

Field GapGrid::gather(const Field& grid) const {
  Field fill(gaps_.size());
  for (std::size_t k = 0; k < fill.size(); ++k) fill[k] = grid[gaps_[k]];
  return fill;
}

void GapGrid::scatter(const Field& fill, Field& grid) const {
  for_each_cell(gaps_.size(), [to = grid.data(), from = fill.data(),
                               at = gaps_.data()](std::size_t k) { to[at[k]] = from[k]; });
}

const Field& GapGrid::with(const Field& fill) {
  scatter(fill, values_);
  return values_;
}

void GapGrid::map_from(const FieldMap& map, const Field& grid, Field& out) {
  image_.resize(grid.size(), 0);
  map(grid, image_);
  for_each_cell(gaps_.size(), [to = out.data(), from = image_.data(),
                               at = gaps_.data()](std::size_t k) { to[k] = from[at[k]]; });
}

void GapGrid::map_gaps(const FieldMap& map, const Field& in, Field& out) {
  sparse_.resize(values_.size(), 0);
  scatter(in, sparse_);
  map_from(map, sparse_, out);
}

void GapGrid::map_whole(const FieldMap& map, const Field& in, Field& out) {
  map_from(map, with(in), out);
}

void GapGrid::release() {
  sparse_ = Field();
  image_ = Field();
}

}  // namespace tenfill
