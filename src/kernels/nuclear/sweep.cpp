#include "kernels/nuclear/sweep.hpp"

#include "kernels/scratch.hpp"

namespace tenfill {
namespace {

/// One part's walk over the grid.
template <class T>
class SweepWalk {
 public:
  SweepWalk(const Sweep<T>& sweep, std::size_t part) : sweep_(&sweep), part_(part) {}

  /// Shrinks and absorbs `count` fibres of one term.
  void shrink(std::size_t term, std::size_t first, std::size_t count) {
    const Shrinker<T>& shrinker = sweep_->shrinkers[term];
    shrinker.apply(sweep_->grids[term], first, count, [&](ConstMatrix<T> piece, std::size_t at) {
      totals.absorbed += sweep_->absorb(term, piece, at, shrinker.unfolding().inner);
    });
  }

  /// Does everything for the terms from `term` on. The cells are whole slabs of each, and every
  /// term's slabs are cut into the next one's, so the later terms find their cells in cache.
  void visit(std::size_t term, std::size_t first, std::size_t count,
             const std::vector<bool>& gathers) {
    const bool last = term == sweep_->shrinkers.size();
    const std::size_t slab = last ? 1 : sweep_->shrinkers[term].unfolding().slab();
    const std::size_t piece =
        slab * even_piece(count / slab, std::max<std::size_t>(kBlockCells / slab, 1));
    for (const std::size_t end = first + count; first < end; first += piece) {
      const std::size_t cells = std::min(piece, end - first);
      if (last) {
        const CellSums sums = sweep_->update(first, cells);
        totals.updated = {totals.updated[0] + sums[0], totals.updated[1] + sums[1]};
        continue;
      }
      Shrinker<T>& shrinker = sweep_->shrinkers[term];
      const std::size_t length = shrinker.unfolding().length;
      shrink(term, first / length, cells / length);
      visit(term + 1, first, cells, gathers);
      if (gathers[term]) gather(term, first, cells);
    }
  }

  typename Sweep<T>::Totals totals;

 private:
  /// Such that a block of every array fits the second cache.
  static constexpr std::size_t kBlockCells = 48 * 1024 / sizeof(T);

  /// Meanwhile it fetches what the next block will touch first.
  void gather(std::size_t term, std::size_t first, std::size_t count) {
    const std::size_t next = first + count;
    const std::size_t cells = std::min(count, sweep_->shrinkers[term].unfolding().cells() - next);
    Lookahead ahead;

    const auto fetch = [&](const T* grid) { ahead.add(grid + next, 1, cells * sizeof(T), 0); };
    fetch(sweep_->grids[term]);
    if (count > kBlockCells) {
      fetch(sweep_->shared);
    } else {
      for (std::size_t other = sweep_->grids.size(); other-- > term + 1;)
        fetch(sweep_->grids[other]);
      fetch(sweep_->grids.front());
    }
    sweep_->shrinkers[term].gather(part_, sweep_->grids[term], first, count, &ahead);
  }

  const Sweep<T>* sweep_;
  std::size_t part_;
};

}  // namespace

template <class T>
void Sweep<T>::analyse(std::span<const double> thresholds, Summing summing) const {
  std::vector<std::size_t> order;
  for (std::size_t term = 0; term < shrinkers.size(); ++term) {
    shrinkers[term].survey(grids[term], summing);
    if (shrinkers[term].follows_subspace()) {
      shrinkers[term].analyse(grids[term], thresholds[term]);
    } else {
      order.push_back(term);
    }
  }
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t term) { return shrinkers[term].unfolding().length; });
  run_tasks(order.size(), [&](std::size_t k) {
    shrinkers[order[k]].analyse(grids[order[k]], thresholds[order[k]]);
  });
}

template <class T>
typename Sweep<T>::Totals Sweep<T>::run(std::optional<Summing> next) const {
  const std::size_t cells = shrinkers.front().unfolding().cells();
  const std::size_t parts = parts_for(45.0 * static_cast<double>(cells));
  std::vector<SweepWalk<T>> walks;
  for (std::size_t part = 0; part < parts; ++part) walks.emplace_back(*this, part);

  // A term with too few slabs to deal out gets a pass of its own, cut by fibres.
  std::size_t term = 0;
  for (; term < shrinkers.size(); ++term) {
    const Unfolding& unfolding = shrinkers[term].unfolding();
    if (unfolding.outer >= parts) break;
    share_range(unfolding.fibres(), parts,
                [&](std::size_t part, std::size_t first, std::size_t count) {
                  walks[part].shrink(term, first, count);
                });
  }
  std::vector<bool> gathers(shrinkers.size(), false);
  for (std::size_t later = term; next && later < shrinkers.size(); ++later) {
    gathers[later] = shrinkers[later].gathers(parts);
    if (gathers[later]) shrinkers[later].start_gathering(parts, *next);
  }
  const std::size_t slab = term < shrinkers.size() ? shrinkers[term].unfolding().slab() : 1;
  share_range(cells / slab, parts, [&](std::size_t part, std::size_t first, std::size_t count) {
    walks[part].visit(term, first * slab, count * slab, gathers);
  });

  Totals totals;
  for (const SweepWalk<T>& walk : walks) {
    totals.absorbed += walk.totals.absorbed;
    for (std::size_t k = 0; k < 2; ++k) totals.updated[k] += walk.totals.updated[k];
  }
  return totals;
}

template struct Sweep<float>;
template struct Sweep<double>;

}  // namespace tenfill
