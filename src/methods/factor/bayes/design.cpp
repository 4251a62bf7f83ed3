#include "methods/factor/bayes/design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/sparse/row_tasks.hpp"

namespace tenfill::factor {
namespace {

using Levels = std::vector<std::vector<double>>;

/// The mean of each row, with `zeros` more cells of 0. Each cell is taken less the levels of its
/// rows along the other axes, where they are given.
std::vector<double> row_means(const CellList& list, std::size_t axis, double zeros,
                              const Levels& levels = {}) {
  const SortedCells& cells = list.by(axis);
  std::vector<double> means(cells.rows(), 0);
  sparse::for_own_rows(cells, 1, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      double sum = 0;
      const Index* stop = cells.cells(i + 1);
      for (const Index* cell = cells.cells(i); cell < stop; cell += list.order()) {
        sum += cells.value(cell);
        for (std::size_t slot = 0; slot < levels.size(); ++slot) sum -= levels[slot][cell[slot]];
      }
      means[i] = cells.count(i) > 0 ? sum / (static_cast<double>(cells.count(i)) + zeros) : kNaN;
    }
  });
  list.share(axis, means);
  return means;
}

/// Whether the means of neighbouring rows are clearly alike, and not just by their partners: items
/// numbered as they first appear lie beside others of the same generous or strict user.
bool looks_ordered(const CellList& list, std::size_t axis, Levels levels) {
  levels.erase(levels.begin() + static_cast<std::ptrdiff_t>(axis));
  std::vector<double> means = row_means(list, axis, 0, levels);
  std::erase_if(means, [](double mean) { return std::isnan(mean); });
  const auto count = static_cast<double>(means.size());
  const double centre = std::accumulate(means.begin(), means.end(), 0.0) / count;
  for (double& mean : means) mean -= centre;
  const double squares = std::inner_product(means.begin(), means.end(), means.begin(), 0.0);
  const double products = std::inner_product(means.begin() + 1, means.end(), means.begin(), 0.0);
  return products > squares * std::max(0.3, 3 / std::sqrt(count));
}

AxisDesign design_axis(const CellList& list, const Axis& axis, std::size_t n,
                       const DesignChoices& choices, const Levels& levels) {
  constexpr std::size_t kLeastRowsForFeatures = 30;
  AxisDesign design{.in_order = choices.walk && axis.size > 2 && axis.ordered.value_or(true)};
  design.chained = design.in_order && (is_ordered(axis) ||
                                       (axis.covariates.empty() && looks_ordered(list, n, levels)));
  design.covariates = axis.covariates;
  design.implicit = choices.implicit && !design.chained && list.order() > 1 &&
                    list.density() < 0.5 && axis.size >= kLeastRowsForFeatures;
  return design;
}

/// The axes from the one most like users or items to the one most like time.
std::vector<std::size_t> by_importance(const Shape& shape, const std::vector<AxisDesign>& designs) {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, [&](std::size_t a, std::size_t b) {
    return designs[a].chained != designs[b].chained ? designs[b].chained : shape[a] > shape[b];
  });
  return axes;
}

/// The main pair, such as users and items, gets the whole rank. Another gets up to half of it, by
/// the share of its pairs that have cells. A table is added where pairs repeat, and where it is
/// small beside the list.
void add_pair(const CellList& list, std::size_t a, std::size_t b, bool main, Design& design) {
  const Shape& shape = list.shape();
  const std::size_t size = shape[a] * shape[b];
  std::size_t met = std::min(size, list.count());
  if (size <= std::min(std::max(std::size_t{1} << 22, list.count() / 8), 32 * list.count())) {
    // A walk runs along the columns. Files that do not say which axis is time mostly put it last.
    const bool turn = std::pair(design.axes[a].chained, a) > std::pair(design.axes[b].chained, b);
    Pairs pairs = turn ? find_pairs(list, b, a) : find_pairs(list, a, b);
    met = pairs.columns.size();
    const std::size_t room = std::max(std::size_t{1} << 20, list.count() / 64);
    if (met <= std::min(list.count() / 2, room)) design.tables.push_back(std::move(pairs));
  }
  const double share =
      main ? 1 : std::min(static_cast<double>(met) / static_cast<double>(size), 0.5);
  const auto rank = static_cast<std::size_t>(share * static_cast<double>(design.choices.rank));
  design.terms.push_back({1U << a | 1U << b, std::min({rank, shape[a], shape[b]})});
}

}  // namespace

Design design_for(const CellList& list, const std::vector<Axis>& axes,
                  const DesignChoices& choices) {
  constexpr std::size_t kMostPairedAxes = 4;
  constexpr double kShrinkingCells = 3;
  const std::size_t order = list.order();
  Design design{choices};
  Levels levels;
  for (std::size_t n = 0; choices.walk && n < order; ++n)
    levels.push_back(row_means(list, n, kShrinkingCells));
  for (std::size_t n = 0; n < order; ++n)
    design.axes.push_back(design_axis(list, axes[n], n, choices, levels));
  if (choices.full || order < 3) design.terms.push_back(cp_term(order, choices.rank));
  const auto ranked = by_importance(list.shape(), design.axes);
  const std::size_t paired = choices.pairs && order > 2 ? std::min(order, kMostPairedAxes) : 0;
  for (std::size_t b = 1; b < paired; ++b) {
    for (std::size_t a = 0; a < b; ++a) add_pair(list, ranked[a], ranked[b], b == 1, design);
  }
  design.terms = with_biases(std::move(design.terms), order);
  return design;
}

}  // namespace tenfill::factor
