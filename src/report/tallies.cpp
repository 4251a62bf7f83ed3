// Counts over all cells: where the gaps are, and how the held-out error is spread.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "core/wording.hpp"
#include "report/views.hpp"

namespace tenfill::report {
namespace {

/// The error of each group, where group_of(k) is that of held-out cell k.
template <class GroupOf>
std::map<std::size_t, GroupError> errors_by(const HeldOut& held_out, const GroupOf& group_of) {
  std::map<std::size_t, GroupError> groups;
  for (std::size_t k = 0; k < held_out.truth.size(); ++k) {
    GroupError& group = groups[group_of(k)];
    ++group.cells;
    group.rmse = std::hypot(group.rmse, held_out.predicted[k] - held_out.truth[k]);
  }
  for (auto& [key, group] : groups) group.rmse /= std::sqrt(static_cast<double>(group.cells));
  return groups;
}

/// For each held-out cell, the length of the run of missing or held-out cells that it lies in.
std::vector<std::size_t> run_lengths(const Observations& grid, const Cells& cells,
                                     std::size_t axis) {
  const std::size_t step = strides(grid.shape())[axis];
  const std::size_t length = grid.shape()[axis];
  auto runs = cells.offsets(grid.shape());
  std::map<std::size_t, std::size_t> run_at;
  for (const std::size_t offset : runs) run_at[offset] = 0;
  const auto is_gap = [&](std::size_t at) {
    return std::isnan(grid.values()[at]) || run_at.contains(at);
  };
  for (auto& [offset, run] : run_at) {
    if (run > 0 || offset == SIZE_MAX) continue;
    const std::size_t base = offset - offset / step % length * step;
    std::size_t first = offset;
    std::size_t end = offset;
    while (first > base && is_gap(first - step)) first -= step;
    while (end < base + length * step && is_gap(end)) end += step;
    for (std::size_t at = first; at < end; at += step) {
      if (const auto held = run_at.find(at); held != run_at.end())
        held->second = (end - first) / step;
    }
  }
  for (std::size_t& run : runs) run = run_at[run];
  return runs;
}

}  // namespace

std::map<Index, std::size_t> index_counts(const Observations& list, std::size_t axis) {
  std::unordered_map<Index, std::size_t> counts;
  for (const Index index : list.cells().axis(axis)) ++counts[index];
  return {counts.begin(), counts.end()};
}

GapMap gap_map(const Observations& data, const Roles& roles) {
  const Shape& shape = data.shape();
  const Shape lengths = {roles.rows ? shape[*roles.rows] : 1, shape[roles.columns]};
  const bool dense = data.storage() == Storage::dense;
  const Shape boxes = {std::min<std::size_t>(lengths[0], dense ? 200 : 60),
                       std::min<std::size_t>(lengths[1], dense ? 500 : 150)};
  std::vector<double> observed(cell_count(boxes), 0);
  const auto count = [&](std::size_t row, std::size_t column) {
    ++observed[row * boxes[0] / lengths[0] * boxes[1] + column * boxes[1] / lengths[1]];
  };
  const Shape steps = strides(shape);
  for (std::size_t k = 0; k < data.values().size(); ++k) {
    const auto index = [&](std::size_t n) {
      return dense ? k / steps[n] % shape[n] : data.cells().axis(n)[k];
    };
    if (!std::isnan(data.values()[k]))
      count(roles.rows ? index(*roles.rows) : 0, index(roles.columns));
  }

  const auto start = [&](std::size_t side, std::size_t box) {
    return (box * lengths[side] + boxes[side] - 1) / boxes[side];
  };
  const auto size = [&](std::size_t side, std::size_t box) {
    return static_cast<double>(start(side, box + 1) - start(side, box));
  };
  double depth = 1;
  for (std::size_t n = 0; n < shape.size(); ++n)
    depth *= n == roles.rows || n == roles.columns ? 1 : static_cast<double>(shape[n]);
  GapMap map{.starts = Picks(2)};
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t box = 0; box < boxes[side]; ++box)
      map.starts[side].push_back(static_cast<Index>(start(side, box)));
  }
  for (std::size_t at = 0; at < observed.size(); ++at) {
    map.shares.push_back(std::max(
        1 - observed[at] / (size(0, at / boxes[1]) * size(1, at % boxes[1]) * depth), 0.0));
  }
  return map;
}

std::vector<GroupError> errors_by_index(const Observations& data, const HeldOut& held_out,
                                        std::size_t axis) {
  std::vector<GroupError> groups;
  for (auto& [index, group] :
       errors_by(held_out, [&](std::size_t k) { return held_out.cells.axis(axis)[k]; })) {
    if (index >= data.shape()[axis]) continue;
    group.name = index_label(data.axes()[axis], index);
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, std::greater(), &GroupError::rmse);
  return groups;
}

std::vector<GroupError> errors_by_gap(const Observations& data, const HeldOut& held_out,
                                      std::size_t axis) {
  if (held_out.truth.empty()) return {};
  std::vector<std::size_t> sizes;
  if (data.storage() == Storage::dense) {
    sizes = run_lengths(data, held_out.cells, axis);
  } else {
    auto counts = index_counts(data, axis);
    for (const Index index : held_out.cells.axis(axis)) sizes.push_back(counts[index]);
  }
  std::vector<GroupError> groups;
  for (auto& [floor, group] :
       errors_by(held_out, [&](std::size_t k) { return std::bit_floor(sizes[k]); })) {
    group.name = floor < 2 ? std::to_string(floor) : fmt::format("{}–{}", floor, 2 * floor - 1);
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace tenfill::report
