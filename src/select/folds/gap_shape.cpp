#include "select/folds/gap_shape.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/random.hpp"
#include "core/scan.hpp"

namespace tenfill {
namespace {

/// How much likelier than by chance the cell `lag` from a gap is a gap too: from 0 to 1.
class GapCorrelation {
 public:
  GapCorrelation(const CellMask& gaps, std::span<const std::uint8_t> unwanted)
      : gaps_(gaps), unwanted_(unwanted), steps_(strides(gaps.shape)) {
    constexpr std::size_t kSample = 20000;
    const std::size_t count = gaps.count();
    const auto others = static_cast<std::size_t>(std::ranges::count(unwanted, 1));
    share_ = static_cast<double>(count) / static_cast<double>(gaps.marks.size() - others);
    Random random(0);
    // Steps of this mean length meet about as many gaps as are wanted.
    const std::size_t step = count / kSample;
    for (std::size_t at = 0; at < gaps.marks.size();
         at += 1 + (step > 1 ? random.below(2 * step - 1) : 0)) {
      if (gaps.marks[at] != 0) sample_.push_back(at);
    }
  }

  /// 0 unless it is clearly above 0.
  [[nodiscard]] double at(std::size_t axis, std::size_t lag) const {
    const std::size_t length = gaps_.shape[axis];
    double pairs = 0;
    double both = 0;
    for (const std::size_t gap : sample_) {
      const std::size_t i = gap / steps_[axis] % length;
      const std::size_t other = gap + ((i + lag) % length - i) * steps_[axis];
      if (!unwanted_.empty() && unwanted_[other] != 0) continue;
      pairs += 1;
      both += gaps_.marks[other];
    }
    const double excess = both - pairs * share_;
    const bool clear = excess > 1 + 3 * std::sqrt(pairs * share_ * (1 - share_));
    return clear ? excess / (pairs * (1 - share_)) : 0;
  }

 private:
  const CellMask& gaps_;
  std::span<const std::uint8_t> unwanted_;
  Shape steps_;
  std::vector<std::size_t> sample_;
  double share_;
};

/// The distance at which gaps have nothing to do with each other.
std::size_t reach_along(const GapCorrelation& correlation, std::size_t axis, std::size_t length) {
  constexpr double kFaint = 0.1;
  if (length < 2 || correlation.at(axis, 1) < kFaint) return 1;
  for (std::size_t lag = 2; 2 * lag <= length; lag *= 2) {
    if (correlation.at(axis, lag) < kFaint) return lag;
  }
  return length;
}

/// The offset of the first mark in a box with these lengths.
std::optional<std::size_t> first_mark(const std::uint8_t* marks,
                                      std::span<const std::size_t> lengths,
                                      std::span<const std::size_t> steps) {
  if (lengths.empty()) return *marks != 0 ? std::optional<std::size_t>(0) : std::nullopt;
  for (std::size_t at = 0; at < lengths[0] * steps[0]; at += steps[0]) {
    if (const auto mark = first_mark(marks + at, lengths.subspan(1), steps.subspan(1)))
      return at + *mark;
  }
  return {};
}

}  // namespace

CellMask wanted_gaps(const Observations& grid, std::span<const std::uint8_t> unwanted) {
  CellMask gaps{grid.shape(), std::vector<std::uint8_t>(grid.values().size())};
  grid.values().visit([&](auto values) {
    map_cells(values, gaps.marks.data(), [](auto value) { return std::isnan(value); });
  });
  for (std::size_t at = 0; at < unwanted.size(); ++at) gaps.marks[at] &= unwanted[at] == 0 ? 1 : 0;
  return gaps;
}

GapExtent gap_extent(const CellMask& gaps, std::span<const std::uint8_t> unwanted) {
  const GapCorrelation correlation(gaps, unwanted);
  Shape extent;
  Shape reach;
  std::vector<double> wholeness;
  for (std::size_t n = 0; n < gaps.shape.size(); ++n) {
    reach.push_back(reach_along(correlation, n, gaps.shape[n]));
    extent.push_back(reach[n] > 1 ? std::min(8 * reach[n], gaps.shape[n]) : 1);
    // Fibres that are only somewhat likelier to lose the same steps still have their own gaps.
    if (reach[n] == gaps.shape[n] && correlation.at(n, 1) < 0.5) reach[n] = 1;
    wholeness.push_back(correlation.at(n, gaps.shape[n] / 2));
  }
  // A hold-out needs many tiles. They are cut where the gaps least span the axis.
  constexpr std::size_t kLeastTiles = 40;
  while (cell_count(extent) > 1 && kLeastTiles * cell_count(extent) > gaps.marks.size()) {
    std::size_t cut = extent.size();
    const auto loss = [&](std::size_t n) {
      return std::round(wholeness[n] * 2) -
             static_cast<double>(extent[n]) / static_cast<double>(gaps.shape[n]) / 2;
    };
    for (std::size_t n = 0; n < extent.size(); ++n) {
      if (extent[n] > 1 && (cut == extent.size() || loss(n) < loss(cut))) cut = n;
    }
    if (wholeness[cut] > 0.75 && 8 * cell_count(extent) <= gaps.marks.size()) break;
    extent[cut] = (extent[cut] + 1) / 2;
  }
  return {extent, reach};
}

double unmark_scattered(CellMask& gaps, std::span<const std::uint8_t> unwanted) {
  constexpr std::size_t kFewestInRuns = 30;
  const auto count = static_cast<double>(gaps.count());
  const double share =
      count / static_cast<double>(gaps.marks.size() -
                                  static_cast<std::size_t>(std::ranges::count(unwanted, 1)));
  if (count == 0 || share >= 1) return 0;
  const double too_long = std::log(std::min(1e-4, 0.02 / count)) / std::log(share);
  CellMask others = gaps;
  map_cells<std::uint8_t>(others.marks, others.marks.data(),
                          [](std::uint8_t mark) { return mark ^ 1; });
  CellMask runs{gaps.shape, std::vector<std::uint8_t>(gaps.marks.size(), 0)};
  const auto mark = [&](std::size_t first, std::size_t step, std::size_t length) {
    for (std::size_t k = 0; k < length; ++k) runs.marks[first + k * step] = 1;
  };
  for (std::size_t n = 0; n < gaps.shape.size(); ++n) {
    const AroundAxis around(gaps.shape, n);
    if (static_cast<double>(around.length) <= too_long) continue;
    for_fibre_blocks(around, [&](std::span<const FibreBlock> blocks) {
      for_each_unmarked_run(others, around, blocks, static_cast<std::size_t>(too_long) + 1, mark);
    });
  }
  const double scattered = 1 - static_cast<double>(runs.count()) / count;
  if (scattered < 0.4 || runs.count() < kFewestInRuns) return 0;
  CellMask rest = gaps;
  for (std::size_t at = 0; at < rest.marks.size(); ++at) rest.marks[at] ^= runs.marks[at];
  std::vector<std::uint8_t> aside = runs.marks;
  for (std::size_t at = 0; at < unwanted.size(); ++at) aside[at] |= unwanted[at];
  // Short runs, and small clouds, have a shape too.
  if (cell_count(gap_extent(rest, aside).tile) > 1) return 0;
  gaps = std::move(runs);
  return scattered;
}

std::vector<std::size_t> tiles_with_gaps(const CellMask& gaps, const Shape& extent) {
  const Shape steps = strides(gaps.shape);
  Shape tiling;
  for (std::size_t n = 0; n < extent.size(); ++n)
    tiling.push_back((gaps.shape[n] + extent[n] - 1) / extent[n]);
  // Each tile's first gap and first cell.
  using Found = std::pair<std::size_t, std::size_t>;
  const auto search = [&](std::size_t first, std::size_t end) {
    std::vector<Found> found;
    Shape lengths = extent;
    for (std::size_t tile = first; tile < end; ++tile) {
      std::size_t corner = 0;
      for (std::size_t n = extent.size(), rest = tile; n-- > 0; rest /= tiling[n]) {
        const std::size_t i = rest % tiling[n] * extent[n];
        corner += i * steps[n];
        lengths[n] = std::min(extent[n], gaps.shape[n] - i);
      }
      if (const auto gap = first_mark(&gaps.marks[corner], lengths, steps))
        found.emplace_back(corner + *gap, corner);
    }
    return found;
  };
  std::vector<Found> all;
  for (const auto& block :
       map_blocks(cell_count(tiling), kBlockCells / cell_count(extent) + 1, search))
    all.insert(all.end(), block.begin(), block.end());
  if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
  std::vector<std::size_t> tiles(all.size());
  std::ranges::transform(all, tiles.begin(), &Found::second);
  return tiles;
}

}  // namespace tenfill
