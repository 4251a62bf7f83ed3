#include "methods/common/grid_model.hpp"

#include <map>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The mean over the axes from `axis` on whose index in `cell` is unseen.
double mean_over_unseen(const Shape& shape, const Values& grid, const std::vector<Index>& cell,
                        std::size_t axis, std::size_t offset) {
  if (axis == shape.size()) return grid[offset];
  offset *= shape[axis];
  if (cell[axis] < shape[axis]) {
    return mean_over_unseen(shape, grid, cell, axis + 1, offset + cell[axis]);
  }
  double sum = 0;
  for (std::size_t i = 0; i < shape[axis]; ++i) {
    sum += mean_over_unseen(shape, grid, cell, axis + 1, offset + i);
  }
  return sum / static_cast<double>(shape[axis]);
}

}  // namespace

std::vector<double> read_grid(const Shape& shape, const Values& grid, const Cells& cells) {
  if (grid.empty()) throw InputError("the model is damaged: it has no fills");
  const auto offsets = cells.offsets(shape);
  std::vector<double> values(offsets.size());
  std::map<std::vector<Index>, double> means;
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    if (offsets[k] != SIZE_MAX) {
      values[k] = grid[offsets[k]];
      continue;
    }
    std::vector<Index> cell;
    for (std::size_t n = 0; n < shape.size(); ++n) cell.push_back(cells.axis(n)[k]);
    const auto [known, is_new] = means.try_emplace(cell, 0);
    if (is_new) known->second = mean_over_unseen(shape, grid, cell, 0, 0);
    values[k] = known->second;
  }
  return values;
}

std::vector<double> GridPosterior::predict(const Cells& cells) const {
  return read_grid(shape(), grid_, cells);
}

std::vector<double> GridPosterior::spread(const Cells& cells) const {
  return spreads_.empty() ? std::vector<double>() : read_grid(shape(), spreads_, cells);
}

std::vector<double> GridPosterior::draw(const Cells& cells, std::uint64_t seed) const {
  return sampler_ ? read_grid(shape(), sampler_(seed), cells) : std::vector<double>();
}

GridModel::GridModel(const ModelState& state) : Model(state.shape) {
  if (state.arrays.contains("grid")) grid_ = state.array("grid", cell_count(state.shape));
  if (state.arrays.contains("spreads")) spreads_ = state.array("spreads", grid_.size());
}

void GridModel::keep_only(std::shared_ptr<const GapPlaces> gaps) {
  if (gaps->before(grid_.size()) == 0) return;
  for (Values* kept : {&grid_, &spreads_}) {
    if (!kept->empty()) *kept = gaps->at_gaps(*kept);
  }
  gaps_ = std::move(gaps);
}

std::vector<double> GridModel::read(const Values& kept, bool fills, const Cells& cells) const {
  if (!gaps_) return read_grid(shape(), kept, cells);
  std::vector<double> values;
  values.reserve(cells.size());
  for (const std::size_t at : cells.offsets(shape())) {
    if (at == SIZE_MAX) return read_grid(shape(), gaps_->whole(kept, fills), cells);
    values.push_back(gaps_->is_gap(at) ? kept[gaps_->before(at)] : fills ? gaps_->grid()[at] : 0);
  }
  return values;
}

std::vector<double> GridModel::predict(const Cells& cells) const {
  return read(grid_, true, cells);
}

Values GridModel::grid() const { return gaps_ ? gaps_->whole(grid_, true) : grid_; }

std::vector<double> GridModel::spread(const Cells& cells) const {
  return spreads_.empty() ? std::vector<double>() : read(spreads_, false, cells);
}

ModelState GridModel::state() const {
  ModelState state{.kind = "grid", .shape = shape(), .arrays = {{"grid", GridModel::grid()}}};
  if (!spreads_.empty()) state.arrays["spreads"] = gaps_ ? gaps_->whole(spreads_, false) : spreads_;
  return state;
}

}  // namespace tenfill
