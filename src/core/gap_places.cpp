#include "core/gap_places.hpp"

#include <cmath>
#include <utility>

#include "core/scan.hpp"

namespace tenfill {

GapPlaces::GapPlaces(Values grid) : grid_(std::move(grid)), words_(grid_.size() / 64 + 1) {
  grid_.visit([&](auto cells) {
    run_blocks(cells.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
      for (std::size_t at = first; at < end; ++at)
        words_[at / 64].bits |= std::uint64_t{std::isnan(cells[at])} << at % 64;
    });
  });
  for (std::size_t w = 1; w < words_.size(); ++w)
    words_[w].before = words_[w - 1].before + std::popcount(words_[w - 1].bits);
}

template <class Use>
void GapPlaces::for_each_gap(Use use) const {
  run_blocks(words_.size(), kBlockCells / 64, [&](std::size_t first, std::size_t end) {
    for (std::size_t w = first; w < end; ++w) {
      for (auto [bits, gap] = words_[w]; bits != 0; bits &= bits - 1)
        use(64 * w + std::countr_zero(bits), gap++);
    }
  });
}

Values GapPlaces::at_gaps(const Values& whole) const {
  return whole.visit([&]<class T>(std::span<const T> cells) -> Values {
    Buffer<T> kept(before(cells.size()));
    for_each_gap([&](std::size_t at, std::size_t gap) { kept[gap] = cells[at]; });
    return kept;
  });
}

Values GapPlaces::whole(const Values& at_gaps, bool with_observed) const {
  return at_gaps.visit([&]<class T>(std::span<const T> kept) -> Values {
    Buffer<T> cells(grid_.size());
    grid_.visit([&](auto given) {
      map_cells(given, cells.data(),
                [with_observed](auto value) { return with_observed ? static_cast<T>(value) : 0; });
    });
    for_each_gap([&](std::size_t at, std::size_t gap) { cells[at] = kept[gap]; });
    return cells;
  });
}

}  // namespace tenfill
