#include "methods/gaussian/patches.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/field/box_distances.hpp"
#include "kernels/product.hpp"
#include "kernels/scratch.hpp"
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

constexpr float kFar = std::numeric_limits<float>::infinity();

/// The places of about the `count` least of the finite distances. The first `sorted` are in order.
std::vector<std::uint32_t> least_places(const Field& distances, std::size_t count,
                                        std::size_t sorted) {
  // A sample gives a limit that is a little too wide, which spares ranking them all.
  const std::size_t stride = count >= 64 ? 7 : 1;
  std::vector<float> sample;
  for (std::size_t k = 0; k < distances.size(); k += stride) sample.push_back(distances[k]);
  const auto limit = sample.begin() + static_cast<std::ptrdiff_t>(
                                          std::min(count * 3 / 2 / stride, sample.size() - 1));
  std::nth_element(sample.begin(), limit, sample.end());
  const float most = std::min(*limit, std::numeric_limits<float>::max());
  // Distances that are not negative sort as their bits do.
  Buffer<std::uint64_t> keys(distances.size() + 1);
  std::size_t kept = 0;
  for (std::size_t k = 0; k < distances.size(); ++k) {
    keys[kept] = std::uint64_t{std::bit_cast<std::uint32_t>(distances[k])} << 32 | k;
    kept += distances[k] <= most ? 1 : 0;
  }
  std::uint64_t* end = keys.data() + std::min(count, kept);
  std::nth_element(keys.data(), end, keys.data() + kept);
  std::partial_sort(keys.data(), std::min(end, keys.data() + sorted), end);
  return {keys.data(), end};
}

}  // namespace

Patches::Patches(const std::vector<Axis>& axes, std::size_t side, std::size_t neighbours)
    : shape_(shape_of(axes)), steps_(strides(shape_)), extents_(axes.size(), 1) {
  Shape reaches(axes.size(), 0);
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
    reaches[n] = static_cast<std::size_t>(std::pow(static_cast<double>(neighbours), root) + 1) / 2;
  }

  std::vector<std::vector<std::size_t>> along;
  std::vector<std::vector<double>> weights(axes.size());
  for (std::size_t n = 0; n < axes.size(); ++n) {
    along.push_back(offsets_between(0, extents_[n], steps_[n]));
    for (std::size_t i = 0; i < extents_[n]; ++i) {
      const double place = (static_cast<double>(i) + 0.5) / static_cast<double>(extents_[n]);
      weights[n].push_back(reaches[n] > 0 ? std::sin(std::numbers::pi * place) : 1);
    }
  }
  cells_ = all_sums(along);
  const Field window = outer_product(weights);
  window_.assign(window.begin(), window.end());

  along_ = std::ranges::max(ordered);
  // A patch turned by half a circle has its edges in the same direction.
  for (const std::size_t n : ordered) std::ranges::reverse(along[n]);
  for (const auto& mirror : {cells_, all_sums(along)}) {
    mirrors_.push_back(mirror);
    auto& searched = searched_mirrors_.emplace_back(mirrors_.back());
    for (std::size_t& cell : searched) cell = searched_offset(cell);
  }
  for (const std::size_t cell : mirrors_[1])
    mirrored_.push_back(
        static_cast<Index>(std::ranges::lower_bound(cells_, cell) - cells_.begin()));

  for (std::size_t n = 0; n < shape_.size(); ++n) {
    const std::size_t wanted =
        n == along_ ? round_up(7 * reaches[n] / 4 + 1, kBoxesAtOnce) : 2 * reaches[n] + 1;
    searches_.push_back(std::min(wanted, shape_[n] - extents_[n] + 1));
    along[n] = offsets_between(0, n == along_ ? 1 : searches_[n], steps_[n]);
    if (n > 0 && extents_[n] == shape_[n]) continue;
    run_ = extents_[n] * steps_[n];
    line_ = shape_[n] * steps_[n];
  }
  search_rows_ = all_sums(along);
}

std::size_t Patches::search_corner(std::size_t box) const {
  std::size_t corner = 0;
  for (std::size_t n = 0; n < shape_.size(); ++n) {
    // At an edge the window moves inwards, and keeps its size.
    const std::size_t i = box / steps_[n] % shape_[n];
    corner +=
        std::min(i - std::min(i, searches_[n] / 2), shape_[n] - extents_[n] + 1 - searches_[n]) *
        steps_[n];
  }
  return corner;
}

std::vector<std::size_t> Patches::search_places() const {
  return all_sums({search_rows_, offsets_between(0, searches_[along_], steps_[along_])});
}

std::size_t Patches::searched_offset(std::size_t offset) const {
  const std::size_t inner = steps_[along_];
  return offset % inner * (shape_[0] * steps_[0] / inner) + offset / inner;
}

void Patches::search_in(const Field& grid) {
  const std::size_t inner = steps_[along_];
  const std::size_t outer = grid.size() / inner;
  if (searched_.empty()) searched_ = zeroed<float>(grid.size() + kBoxesAtOnce);
  run_blocks(outer, kBlockCells, [&](std::size_t first, std::size_t end) {
    copy_matrix(Strided<float>(&grid[first * inner], inner, end - first, 1, inner),
                &searched_[first], outer);
  });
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

std::vector<Patches::Match> Patches::most_alike(std::size_t box, std::size_t count,
                                                std::size_t sorted) const {
  const std::size_t width = searches_[along_];
  std::vector<std::size_t> rows = search_rows_;
  const std::size_t corner = search_corner(box);
  for (std::size_t& row : rows) row += corner;
  std::vector<std::size_t> searched_rows = rows;
  for (std::size_t& row : searched_rows) row = searched_offset(row);
  Field pattern(cells_.size());
  const float* own = &searched_[searched_offset(box)];
  for (std::size_t c = 0; c < pattern.size(); ++c) pattern[c] = own[searched_mirrors_[0][c]];

  const std::size_t stride = round_up(width, kBoxesAtOnce);
  const std::size_t plane = rows.size() * stride;
  Field distances(mirrors_.size() * plane);
  for (std::size_t m = 0; m < mirrors_.size(); ++m) {
    box_distances(searched_.data(), pattern, searched_mirrors_[m], searched_rows, stride,
                  &distances[m * plane]);
  }
  for (std::size_t at = 0; at < distances.size(); at += stride) {
    std::fill(distances.data() + at + width, distances.data() + at + stride, kFar);
  }
  std::vector<Match> alike{{box, 0, 0}};
  for (const std::uint32_t k : least_places(distances, count, sorted)) {
    const std::uint32_t place = k % static_cast<std::uint32_t>(plane);
    const auto across = static_cast<std::uint32_t>(stride);
    const Match match{rows[place / across] + place % across * steps_[along_],
                      k / static_cast<std::uint32_t>(plane), distances[k]};
    if (alike.size() < count && (match.box != box || match.mirror > 0)) alike.push_back(match);
  }
  return alike;
}

}  // namespace tenfill
