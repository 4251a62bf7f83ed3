#include "methods/gaussian/gap_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "tenfill/error.hpp"

namespace tenfill {

Buffer<Index> marked_cells(const Field& marks) {
  if (marks.size() > std::numeric_limits<Index>::max()) {
    throw InputError(
        fmt::format("this method takes up to {} cells", std::numeric_limits<Index>::max()));
  }
  Buffer<Index> cells(1 + std::ranges::count_if(marks, [](float mark) { return mark > 0; }));
  std::size_t count = 0;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    cells[count] = static_cast<Index>(at);
    count += marks[at] > 0 ? 1 : 0;
  }
  cells.pop_back();
  return cells;
}

const Floats& GapGrid::with(const Floats& fill) {
  ops::scatter(values_, fill, gaps_);
  return values_;
}

void GapGrid::map_from(const LinearMap& map, const Floats& grid, Floats& out) {
  if (image_.size() == 0) image_ = ops::constant(device(), grid.size(), 0);
  map(grid, image_);
  ops::gather(out, image_, gaps_);
}

void GapGrid::map_gaps(const LinearMap& map, const Floats& in, Floats& out) {
  if (sparse_.size() == 0) sparse_ = ops::constant(device(), values_.size(), 0);
  ops::scatter(sparse_, in, gaps_);
  map_from(map, sparse_, out);
}

void GapGrid::map_whole(const LinearMap& map, const Floats& in, Floats& out) {
  map_from(map, with(in), out);
}

void GapGrid::release() {
  sparse_ = Floats();
  image_ = Floats();
}

}  // namespace tenfill
