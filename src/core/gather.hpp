#pragma once

#include <algorithm>

#include "tenfill/cluster.hpp"

namespace tenfill {

/// The sum over all processes.
[[nodiscard]] inline std::size_t total(std::size_t own, const Cluster& cluster) {
  cluster.add_up({&own, 1});
  return own;
}

/// The parts of all processes, one after another.
template <class T>
[[nodiscard]] std::vector<T> gathered(std::span<const T> own, const Cluster& cluster) {
  std::vector<std::size_t> cuts(cluster.size() + 1, 0);
  for (std::size_t p = cluster.self() + 1; p < cuts.size(); ++p) cuts[p] = own.size();
  cluster.add_up(cuts);
  std::vector<T> all(cuts.back());
  std::ranges::copy(own, all.data() + cuts[cluster.self()]);
  cluster.share_rows(all.data(), sizeof(T), cuts);
  return all;
}

[[nodiscard]] inline Cells gathered(const Cells& own, const Cluster& cluster) {
  Cells::Columns columns;
  for (std::size_t n = 0; n < own.order(); ++n) columns.push_back(gathered(own.axis(n), cluster));
  return Cells(std::move(columns));
}

}  // namespace tenfill
