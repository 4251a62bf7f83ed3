#include "methods/gaussian/fold.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/mask.hpp"
#include "kernels/cosine_transform.hpp"

namespace tenfill {
namespace {

/// A basis costs its length in products for each cell.
constexpr std::size_t kLongestBasis = 640;

/// The lengths that an axis is folded into, slowest first.
Shape folded_lengths(const Axis& axis, std::size_t beside) {
  if (axis.ordered != true) return {axis.size};
  Shape lengths{axis.size};
  std::size_t inner = 1;
  const auto split = [&](std::size_t length) {
    lengths[0] = (lengths[0] + length - 1) / length;
    lengths.insert(lengths.begin() + 1, length);
    inner *= length;
  };
  for (const std::size_t period : axis.periods) {
    const std::size_t length = period / inner;
    const bool fits = period % inner == 0 && length > 1 && length <= kLongestBasis;
    const bool wanted = lengths[0] > kLongestBasis || lengths[0] > beside * inner;
    if (fits && wanted && lengths[0] >= 3 * length) split(length);
  }
  while (lengths[0] > kLongestBasis) {
    split(std::min(static_cast<std::size_t>(std::sqrt(lengths[0])), std::size_t{64}));
  }
  return lengths;
}

/// Calls use(offset in a grid of these axes, offset by these strides) for every cell.
template <class Use>
void for_each_permuted(const std::vector<Axis>& axes, const Shape& steps, Use use) {
  const std::size_t length = axes.back().size;
  const std::size_t rows = cell_count(shape_of(axes)) / length;
  share_loop(rows, rows * length > 100000, [&](std::size_t row) {
    std::size_t first = 0;
    for (std::size_t n = axes.size() - 1, rest = row; n-- > 0; rest /= axes[n].size) {
      first += rest % axes[n].size * steps[n];
    }
    for (std::size_t k = 0; k < length; ++k) use(row * length + k, first + k * steps.back());
  });
}

}  // namespace

Folding::Folding(const std::vector<Axis>& axes, std::size_t cosines_from) : shape_(shape_of(axes)) {
  for (const Axis& axis : axes) {
    Shape lengths = folded_lengths(axis, cell_count(shape_) / axis.size);
    if (axis.ordered == true && lengths.size() == 1 && axis.size >= cosines_from)
      lengths[0] = CosineTransform::quick_length(axis.size);
    padded_.push_back(cell_count(lengths));
    cycles_.push_back(padded_.back() / lengths[0]);
    for (const std::size_t length : lengths)
      axes_.push_back({.size = length, .ordered = axis.ordered});
  }
  const std::vector<Axis> natural = std::exchange(axes_, {});
  const Shape steps = strides(shape_of(natural));
  std::vector<std::size_t> order(natural.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t n) { return natural[n].size; });
  for (const std::size_t n : order) {
    axes_.push_back(natural[n]);
    strides_.push_back(steps[n]);
  }
}

Field Folding::padded(Field grid, bool with_ones) const {
  Shape shape = shape_;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (padded_[n] == shape[n]) continue;
    const AroundAxis around(shape, n);
    const std::size_t slab = around.length * around.inner;
    shape[n] = padded_[n];
    Field longer;
    longer.reserve(cell_count(shape));
    for (std::size_t o = 0; o < around.outer; ++o) {
      longer.insert(longer.end(), grid.data() + o * slab, grid.data() + (o + 1) * slab);
      for (std::size_t k = slab; k < shape[n] * around.inner; ++k) {
        longer.push_back(with_ones ? 1 : longer[longer.size() - cycles_[n] * around.inner]);
      }
    }
    grid = std::move(longer);
  }
  Field folded(grid.size());
  for_each_permuted(axes_, strides_,
                    [&](std::size_t to, std::size_t from) { folded[to] = grid[from]; });
  return folded;
}

Field Folding::fold(Field grid) const { return padded(std::move(grid), false); }

Field Folding::fold_gaps(Field gaps) const { return padded(std::move(gaps), true); }

Field Folding::unfold(const Field& folded) const {
  Field grid(folded.size());
  for_each_permuted(axes_, strides_,
                    [&](std::size_t from, std::size_t to) { grid[to] = folded[from]; });
  Shape shape = padded_;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    if (shape[n] == shape_[n]) continue;
    const AroundAxis around(shape, n);
    const std::size_t slab = shape_[n] * around.inner;
    for (std::size_t o = 1; o < around.outer; ++o) {
      std::copy_n(&grid[o * around.length * around.inner], slab, &grid[o * slab]);
    }
    shape[n] = shape_[n];
    grid.resize(cell_count(shape));
  }
  return grid;
}

}  // namespace tenfill
