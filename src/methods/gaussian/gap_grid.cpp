#include "methods/gaussian/gap_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/scan.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

Buffer<Index> marked_cells(const Field& marks) {
  if (marks.size() > std::numeric_limits<Index>::max()) {
    throw InputError(
        fmt::format("this method takes up to {} cells", std::numeric_limits<Index>::max()));
  }
  const auto is_marked = [](float mark) { return mark > 0; };
  auto ends = map_blocks(marks.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
    return count_where(std::span(&marks[first], end - first), is_marked);
  });
  ends.insert(ends.begin(), 0);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Index> cells(ends.back());
  run_blocks(marks.size(), kBlockCells, [&](std::size_t at, std::size_t /*end*/) {
    const std::size_t end = ends[at / kBlockCells + 1];
    for (std::size_t count = ends[at / kBlockCells]; count < end; ++at) {
      cells[count] = static_cast<Index>(at);
      count += is_marked(marks[at]) ? 1 : 0;
    }
  });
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
  Floats& sparse = in_place_ ? image_ : sparse_;
  const bool fresh = sparse.size() == 0;
  if (fresh) sparse = values_.blank();
  if (fresh || in_place_) ops::fill(sparse, 0);
  ops::scatter(sparse, in, gaps_);
  map_from(map, sparse, out);
}

Floats& GapGrid::map_in_place() {
  in_place_ = true;
  return image_ = values_.blank();
}

void GapGrid::map_whole(const LinearMap& map, const Floats& in, Floats& out) {
  map_from(map, with(in), out);
}

void GapGrid::release() {
  sparse_ = Floats();
  image_ = Floats();
}

}  // namespace tenfill
