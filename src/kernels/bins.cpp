#include "kernels/bins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tenfill {

Bins::Bins(std::span<const float> column) {
  constexpr std::size_t kSample = 1500;
  constexpr std::size_t kCuts = (kEdges - 1) / 2;
  std::vector<float> sample;
  // An odd step does not keep time with the usual cycles.
  const std::size_t step = (column.size() / kSample) | 1;
  for (std::size_t k = 0; k < column.size(); k += step) {
    if (!std::isnan(column[k])) sample.push_back(column[k]);
  }
  std::ranges::sort(sample);
  std::vector<float> cuts{std::numeric_limits<float>::lowest()};
  for (std::size_t k = 0; k < kCuts && !sample.empty(); ++k) {
    const double share = (static_cast<double>(k) + 0.5) / kCuts;
    cuts.push_back(static_cast<float>((1 - share) * sample[0] + share * sample.back()));
    const auto at = sample.begin() + std::lround(share * static_cast<double>(sample.size() - 1));
    const auto next = std::upper_bound(at, sample.end(), *at);
    if (next != sample.end()) cuts.push_back(*at / 2 + *next / 2);
  }
  std::ranges::sort(cuts);
  edges_.fill(std::numeric_limits<float>::max());
  std::ranges::unique_copy(cuts, edges_.begin());
}

Bins::Bins(const float* edges) { std::copy_n(edges, kEdges, edges_.begin()); }

std::vector<float> edges_of(std::span<const Bins> bins) {
  std::vector<float> edges;
  for (const Bins& one : bins) edges.insert(edges.end(), one.edges().begin(), one.edges().end());
  return edges;
}

std::vector<Bins> bins_from(std::span<const float> edges) {
  std::vector<Bins> bins;
  for (std::size_t at = 0; at + Bins::kEdges <= edges.size(); at += Bins::kEdges) {
    bins.emplace_back(&edges[at]);
  }
  return bins;
}

}  // namespace tenfill
