#include "methods/gaussian/patches.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/field/box_distances.hpp"
#include "problem/structure.hpp"

namespace tenfill {
namespace {

/// Every sum of one offset from each list, the last list varying fastest.
std::vector<std::size_t> all_sums(const std::vector<std::vector<std::size_t>>& lists) {
  std::vector<std::size_t> sums{0};
  for (const auto& list : lists) {
    std::vector<std::size_t> longer;
    longer.reserve(sums.size() * list.size());
    for (const std::size_t sum : sums) {
      for (const std::size_t offset : list) longer.push_back(sum + offset);
    }
    sums = std::move(longer);
  }
  return sums;
}

std::vector<std::size_t> offsets_between(std::size_t from, std::size_t to, std::size_t step) {
  std::vector<std::size_t> offsets;
  for (std::size_t i = from; i < to; ++i) offsets.push_back(i * step);
  return offsets;
}

}  // namespace

Patches::Patches(const std::vector<Axis>& axes, std::size_t side, std::size_t neighbours)
    : shape_(shape_of(axes)),
      steps_(strides(shape_)),
      extents_(axes.size(), 1),
      reaches_(axes.size(), 0) {
  constexpr std::size_t kMostChannels = 8;
  constexpr double kBoxCells = 110;
  std::vector<std::size_t> ordered = ordered_axes(axes);
  if (ordered.empty()) ordered = {0};
  ordered.resize(std::min<std::size_t>(ordered.size(), 3));
  std::size_t channels = 1;
  for (std::size_t n = axes.size(); n-- > 0;) {
    if (std::ranges::count(ordered, n) > 0 || channels * shape_[n] > kMostChannels) continue;
    channels *= extents_[n] = shape_[n];
  }
  const double root = 1 / static_cast<double>(ordered.size());
  const auto fitting =
      static_cast<std::size_t>(std::pow(kBoxCells / static_cast<double>(channels), root));
  side_ = side > 0 ? side : std::min<std::size_t>(fitting, ordered.size() > 1 ? 8 : 24);
  for (const std::size_t n : ordered) {
    extents_[n] = std::min(side_, (shape_[n] + 1) / 2);
    reaches_[n] = static_cast<std::size_t>(std::pow(static_cast<double>(neighbours), root) + 1) / 2;
  }

  std::vector<std::vector<std::size_t>> along;
  std::vector<std::vector<double>> weights(axes.size());
  for (std::size_t n = 0; n < axes.size(); ++n) {
    along.push_back(offsets_between(0, extents_[n], steps_[n]));
    for (std::size_t i = 0; i < extents_[n]; ++i) {
      const double place = (static_cast<double>(i) + 0.5) / static_cast<double>(extents_[n]);
      weights[n].push_back(reaches_[n] > 0 ? std::sin(std::numbers::pi * place) : 1);
    }
  }
  cells_ = all_sums(along);
  const Field window = outer_product(weights);
  window_.assign(window.begin(), window.end());
  while (run_ < cells_.size() && cells_[run_] == run_) ++run_;
}

std::vector<std::size_t> Patches::cover(Random& random) const {
  std::vector<std::vector<std::size_t>> along(shape_.size(), {0});
  for (std::size_t n = 0; n < shape_.size(); ++n) {
    const std::size_t last = shape_[n] - extents_[n];
    const std::size_t pitch = (2 * extents_[n] + 2) / 3;
    for (std::size_t i = 1 + random.below(pitch); i < last; i += pitch)
      along[n].push_back(i * steps_[n]);
    if (last > 0) along[n].push_back(last * steps_[n]);
  }
  return all_sums(along);
}

std::vector<std::size_t> Patches::most_alike(const Field& grid, std::size_t box,
                                             std::size_t count) const {
  std::vector<std::vector<std::size_t>> along;
  for (std::size_t n = 0; n < shape_.size(); ++n) {
    const std::size_t i = box / steps_[n] % shape_[n];
    along.push_back(offsets_between(i - std::min(i, reaches_[n]),
                                    std::min(i + reaches_[n], shape_[n] - extents_[n]) + 1,
                                    steps_[n]));
  }
  std::vector<std::size_t> boxes = all_sums(along);
  std::vector<float> distances(boxes.size());
  box_distances(grid.data(), box, boxes, cells_, run_, distances);
  std::vector<std::pair<float, std::size_t>> ranked;
  ranked.reserve(boxes.size());
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    ranked.emplace_back(boxes[k] == box ? -1 : distances[k], boxes[k]);
  }
  boxes.resize(std::min(count, boxes.size()));
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(boxes.size());
  std::nth_element(ranked.begin(), end - 1, ranked.end());
  std::sort(ranked.begin(), end);
  for (std::size_t k = 0; k < boxes.size(); ++k) boxes[k] = ranked[k].second;
  return boxes;
}

}  // namespace tenfill
