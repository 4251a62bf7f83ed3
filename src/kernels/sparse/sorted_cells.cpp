#include "kernels/sparse/sorted_cells.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "core/parallel.hpp"

namespace tenfill::sparse {

/// The unsorted list, read in runs.
class SortedCells::Source {
 public:
  Source(const Observations& list, std::size_t axis, Scale scale)
      : rows(list.cells().axis(axis)), values_(list.values()), scale_(scale) {
    for (std::size_t n = 0; n < list.order(); ++n) {
      if (n != axis) others_.push_back(list.cells().axis(n).data());
    }
  }

  /// Writes the words of each cell k in the range to where `target(k)` points.
  template <class Target>
  void write(std::size_t first, std::size_t end, Target target) const {
    values_.visit([&](auto values) {
      const std::size_t others = others_.size();
      for (std::size_t k = first; k < end; ++k) {
        Index* words = target(k);
        for (std::size_t m = 0; m < others; ++m) words[m] = others_[m][k];
        const auto value = static_cast<float>((values[k] - scale_.offset) / scale_.unit);
        words[others] = std::bit_cast<Index>(value);
      }
    });
  }

  /// Where the part-th of `parts` equal runs of the list begins.
  [[nodiscard]] std::size_t begin(std::size_t part, std::size_t parts) const {
    return rows.size() * part / parts;
  }

  std::span<const Index> rows;

 private:
  std::vector<const Index*> others_;
  const Values& values_;
  Scale scale_;
};

// A counting sort. Each thread, or each process, takes a run of the list; its cells go after those
// that earlier runs have in the same row, so the result does not depend on how many there are.
SortedCells::SortedCells(const Observations& list, std::size_t axis, Scale scale,
                         const Cluster& cluster)
    : order_(list.order()), self_(cluster.self()), starts_(list.shape()[axis] + 1, 0) {
  constexpr std::size_t kRowCost = 24;
  const Source source(list, axis, scale);
  const std::size_t worthwhile = 1 + list.count() / (4 * rows() + (1 << 16));
  const std::size_t parts =
      cluster.size() > 1 ? 1 : std::min(static_cast<std::size_t>(usable_threads()), worthwhile);
  std::vector<std::vector<std::size_t>> next(parts);
  run_tasks(parts, [&](std::size_t part) {
    next[part].assign(rows(), 0);
    const std::size_t end = source.begin(part + 1, parts);
    for (std::size_t k = source.begin(part, parts); k < end; ++k) ++next[part][source.rows[k]];
  });

  const std::span<std::size_t> counts(&starts_[1], rows());
  for (const auto& own : next) {
    std::ranges::transform(counts, own, counts.begin(), std::plus());
  }
  const auto earlier = cluster.add_up_earlier(counts);
  cluster.add_up(counts);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t row = 0; row < rows(); ++row) {
    std::size_t place = starts_[row] + earlier[row];
    for (auto& own : next) place += std::exchange(own[row], place);
  }

  cuts_ = cut(0, rows(), cluster.size(), kRowCost);
  const std::size_t held = (starts_[end_row()] - starts_[first_row()]) * order_;
  words_.resize(held + kLookAhead * order_);
  std::fill(words_.data() + held, words_.data() + words_.size(), 0);
  if (cluster.size() == 1) {
    place_here(source, next);
  } else {
    place_across(source, next.front(), cluster);
  }
}

void SortedCells::place_here(const Source& source, std::vector<std::vector<std::size_t>>& next) {
  run_tasks(next.size(), [&](std::size_t part) {
    const std::size_t end = source.begin(part + 1, next.size());
    std::size_t* places = next[part].data();
    source.write(source.begin(part, next.size()), end, [&](std::size_t k) {
      // The place is a cache miss, and so is the counter that holds it.
      if (k + 2 * kLookAhead < end) {
        __builtin_prefetch(&places[source.rows[k + 2 * kLookAhead]]);
        __builtin_prefetch(&words_[places[source.rows[k + kLookAhead]] * order_], 1);
      }
      return &words_[places[source.rows[k]]++ * order_];
    });
  });
}

// Cells travel in small rounds, each with its final place, so that nothing is held twice.
void SortedCells::place_across(const Source& source, std::vector<std::size_t>& next,
                               const Cluster& cluster) {
  constexpr std::size_t kRound = std::size_t{1} << 16;
  constexpr std::size_t kPlaceWords = sizeof(std::size_t) / sizeof(Index);
  const std::size_t record = kPlaceWords + order_;
  std::vector<Index> owners(rows());
  for (std::size_t p = 0; p < cluster.size(); ++p) {
    std::fill(owners.data() + cuts_[p], owners.data() + cuts_[p + 1], p);
  }
  const std::size_t rounds = starts_.back() / (kRound * cluster.size()) + 1;
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t first = source.begin(round, rounds);
    const std::size_t end = source.begin(round + 1, rounds);
    std::vector<std::size_t> words(cluster.size(), 0);
    for (std::size_t k = first; k < end; ++k) words[owners[source.rows[k]]] += record;
    std::vector<Cluster::Bytes> parcels;
    std::vector<Index*> free;
    for (const std::size_t size : words) {
      free.push_back(reinterpret_cast<Index*>(parcels.emplace_back(size * sizeof(Index)).data()));
    }
    source.write(first, end, [&](std::size_t k) {
      Index*& at = free[owners[source.rows[k]]];
      const std::size_t place = next[source.rows[k]]++;
      std::memcpy(at, &place, sizeof place);
      return std::exchange(at, at + record) + kPlaceWords;
    });
    for (const Cluster::Bytes& parcel : cluster.exchange(std::move(parcels))) {
      const auto* at = reinterpret_cast<const Index*>(parcel.data());
      for (const Index* stop = at + parcel.size() / sizeof(Index); at < stop; at += record) {
        std::size_t place = 0;
        std::memcpy(&place, at, sizeof place);
        Index* cell = &words_[(place - starts_[first_row()]) * order_];
        for (std::size_t m = 0; m < order_; ++m) cell[m] = at[kPlaceWords + m];
      }
    }
  }
}

std::vector<std::size_t> SortedCells::cut(std::size_t first, std::size_t end, std::size_t parts,
                                          std::size_t row_cost) const {
  const auto work_before = [&](std::size_t row) { return starts_[row] + row * row_cost; };
  const std::size_t work = work_before(end) - work_before(first);
  std::vector<std::size_t> cuts{first};
  for (std::size_t part = 1; part < parts; ++part) {
    const std::size_t wanted = work_before(first) + work * part / parts;
    // A row falls on the side that holds its middle.
    const auto is_before = [&](const std::size_t& start) {
      const auto row = static_cast<std::size_t>(&start - starts_.data());
      return work_before(row) + work_before(row + 1) < 2 * wanted;
    };
    const std::size_t* found = std::partition_point(&starts_[first], &starts_[end], is_before);
    cuts.push_back(static_cast<std::size_t>(found - starts_.data()));
  }
  cuts.push_back(end);
  return cuts;
}

}  // namespace tenfill::sparse
