#include "methods/factor/cell_list.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/gather.hpp"

namespace tenfill::factor {

Bounds domain_of(const Values& values, const Moments& all, const Cluster& cluster) {
  std::array<std::size_t, 2> ties{};
  values.visit([&](auto numbers) {
    for (const double value : numbers) {
      ties[0] += value == all.least ? 1 : 0;
      ties[1] += value == all.most ? 1 : 0;
    }
  });
  cluster.add_up(ties);
  const std::size_t many = std::min(all.count, 2 + all.count / 2000);
  Bounds bounds;
  if (all.least >= 0) bounds.least = 0;
  if (ties[0] >= many) bounds.least = all.least;
  if (ties[1] >= many) bounds.most = all.most;
  return bounds;
}

Moments shared_moments(const Values& values, const Cluster& cluster) {
  const auto parts = gathered<Moments>(std::array{moments(values)}, cluster);
  return parts.size() == 1 ? parts[0] : pooled(parts);
}

Scale centred(const Moments& values) {
  return {values.mean, values.least < values.most ? values.deviation : uncentred(values).unit};
}

Scale uncentred(const Moments& values) { return {0, values.rms > 0 ? values.rms : 1}; }

CellList::CellList(const Observations& list, const Moments& values, Scale scale,
                   const Cluster& cluster)
    : shape_(list.shape()),
      count_(values.count),
      scale_(scale),
      bounds_(domain_of(list.values(), values, cluster)),
      cluster_(cluster) {
  const double rows = std::accumulate(shape_.begin(), shape_.end(), 0.0);
  require_memory(static_cast<double>(list.count() * order() * order() * sizeof(Index)) +
                     rows * 3 * sizeof(std::size_t),
                 "sorting the cells along each axis");
  for (std::size_t n = 0; n < order(); ++n) sorted_.emplace_back(list, n, scale, cluster);
}

double CellList::density() const {
  return static_cast<double>(count_) / static_cast<double>(cell_count(shape_));
}

std::vector<SortedCells> CellList::sorted_gaps() const {
  constexpr double kMostlyObserved = 0.6;
  if (density() < kMostlyObserved || order() < 2 || cluster_.size() > 1) return {};
  const Shape steps = strides(shape_);
  std::vector<bool> listed(cell_count(shape_), false);
  for (std::size_t row = 0; row < shape_[0]; ++row) {
    const Index* cell = by(0).cells(row);
    for (std::size_t left = by(0).count(row); left > 0; --left, cell += order()) {
      std::size_t offset = row * steps[0];
      for (std::size_t n = 1; n < order(); ++n) offset += cell[n - 1] * steps[n];
      if (listed[offset]) return {};  // A whole row holds each cell once.
      listed[offset] = true;
    }
  }
  std::vector<std::size_t> offsets;
  for (std::size_t offset = 0; offset < listed.size(); ++offset) {
    if (!listed[offset]) offsets.push_back(offset);
  }
  const auto gaps = Observations::list(shape_, Cells::at_offsets(shape_, offsets),
                                       std::vector<float>(offsets.size(), 0));
  std::vector<SortedCells> sorted;
  for (std::size_t n = 0; n < order(); ++n) sorted.emplace_back(gaps, n);
  return sorted;
}

double CellList::rmse(double squares) const {
  return scale_.unit * std::sqrt(squares / static_cast<double>(count_));
}

}  // namespace tenfill::factor
