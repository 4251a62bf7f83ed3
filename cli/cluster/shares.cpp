#include "cli/cluster/shares.hpp"

#include <algorithm>

#include "core/gather.hpp"
#include "tenfill/files.hpp"

namespace tenfill::cli {
namespace {

/// Each process's own version of an axis. Only their labels differ.
std::vector<Axis> axis_of_each(const Axis& own, const Cluster& cluster) {
  std::vector<char> letters;
  std::vector<Index> lengths;
  for (const std::string& label : own.labels) {
    letters.insert(letters.end(), label.begin(), label.end());
    lengths.push_back(static_cast<Index>(label.size()));
  }
  letters = gathered<char>(letters, cluster);
  lengths = gathered<Index>(lengths, cluster);
  Axis blank = own;
  blank.labels = {};
  std::vector<Axis> axes;
  const char* letter = letters.data();
  const Index* length = lengths.data();
  for (const std::size_t size : gathered<std::size_t>(std::vector{own.labels.size()}, cluster)) {
    Axis& axis = axes.emplace_back(blank);
    for (axis.size = size; axis.labels.size() < size; letter += *length++) {
      axis.labels.emplace_back(letter, *length);
    }
  }
  return axes;
}

}  // namespace

Observations join_shares(const Observations& own, const Cluster& cluster) {
  if (cluster.size() == 1) return own;
  std::vector<Axis> axes;
  Cells::Columns columns;
  for (std::size_t n = 0; n < own.order(); ++n) {
    std::vector<std::vector<Index>> new_index;
    axes.push_back(join_axes(axis_of_each(own.axes()[n], cluster), new_index));
    axes.back().ordered = own.axes()[n].ordered;
    const std::vector<Index>& places = new_index[cluster.self()];
    std::ranges::transform(own.cells().axis(n), columns.emplace_back(own.count()).begin(),
                           [&](Index index) { return places[index]; });
  }
  return Observations::list(std::move(axes), Cells(std::move(columns)), own.values());
}

Cells cells_to_save(const Observations& own, const Cluster& cluster) {
  constexpr std::size_t kMostGathered = 5'000'000;
  const Cells cells = own.to(Storage::list).cells();
  if (cluster.size() == 1) return cells;
  return total(cells.size(), cluster) <= kMostGathered ? gathered(cells, cluster) : Cells();
}

}  // namespace tenfill::cli
