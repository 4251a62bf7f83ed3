#include "problem/layout.hpp"

#include <algorithm>
#include <numeric>

#include "problem/profile.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

Values values_picked(const Values& all, std::span<const Index> indices, double less = 0) {
  std::vector<double> some;
  for (std::size_t k = 0; !all.empty() && k < indices.size(); ++k)
    some.push_back(all[indices[k]] - less);
  return some;
}

std::vector<std::vector<Index>> stored_indices(const ModelState& state) {
  std::vector<std::vector<Index>> kept;
  for (std::size_t n = 0; n < state.shape.size(); ++n)
    kept.push_back(state.index("kept" + std::to_string(n)));
  return kept;
}

}  // namespace

Layout::Layout(Shape outer, Shape order, std::vector<std::vector<Index>> kept)
    : outer_(std::move(outer)),
      order_(outer_.size()),
      kept_(std::move(kept)),
      places_(outer_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  bool sound = order.empty() || std::ranges::is_permutation(order, order_);
  if (!order.empty()) order_ = std::move(order);
  kept_.resize(outer_.size());
  for (std::size_t n = 0; n < outer_.size(); ++n) {
    if (kept_[n].size() == outer_[n]) kept_[n].clear();
    if (kept_[n].empty()) continue;
    sound &= std::ranges::max(kept_[n]) < outer_[n];
    places_[n].assign(outer_[n], kUnseen);
    for (Index i = 0; sound && i < kept_[n].size(); ++i) places_[n][kept_[n][i]] = i;
  }
  if (!sound) throw InputError("the model is damaged: its axes do not fit together");
}

Layout::Layout(const ModelState& state)
    : Layout(state.shape, Shape(state.index("order").begin(), state.index("order").end()),
             stored_indices(state)) {}

ModelState Layout::state() const {
  ModelState state{.kind = "layout", .shape = outer_};
  state.indices["order"].assign(order_.begin(), order_.end());
  for (std::size_t n = 0; n < kept_.size(); ++n)
    state.indices["kept" + std::to_string(n)] = kept_[n];
  return state;
}

Shape Layout::inner() const {
  Shape shape;
  for (const std::size_t n : order_)
    shape.push_back(kept_[n].empty() ? outer_[n] : kept_[n].size());
  return shape;
}

bool Layout::changes_nothing() const { return std::ranges::is_sorted(order_) && inner() == outer_; }

Layout Layout::for_shape(const Shape& outer) const {
  auto kept = kept_;
  for (std::size_t n = 0; n < outer.size(); ++n) {
    if (n == order_[0] || outer[n] != outer_[n]) kept[n].clear();
  }
  return Layout(outer, order_, std::move(kept));
}

std::vector<Index> Layout::indices(std::size_t inner_axis) const {
  const std::size_t n = order_[inner_axis];
  if (!kept_[n].empty()) return kept_[n];
  std::vector<Index> all(outer_[n]);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

template <class T>
std::vector<T> Layout::gathered(std::span<const T> all) const {
  const Shape steps = strides(outer_);
  std::vector<std::size_t> rows{0};
  for (std::size_t n = 0; n + 1 < order_.size(); ++n) {
    std::vector<std::size_t> longer;
    const auto own = indices(n);
    for (const std::size_t row : rows) {
      for (const Index i : own) longer.push_back(row + i * steps[order_[n]]);
    }
    rows = std::move(longer);
  }
  const auto last = indices(order_.size() - 1);
  std::vector<T> grid;
  grid.reserve(rows.size() * last.size());
  for (const std::size_t row : rows) {
    for (const Index i : last) grid.push_back(all[row + i * steps[order_.back()]]);
  }
  return grid;
}

Observations Layout::inward(const Observations& grid) const {
  if (changes_nothing()) return grid.with_schema({});
  std::vector<Axis> axes;
  for (const std::size_t n : order_)
    axes.push_back(kept_[n].empty() ? grid.axes()[n] : axis_part(grid.axes()[n], kept_[n]));
  return Observations::dense(std::move(axes),
                             grid.values().visit([&](auto all) { return Values(gathered(all)); }));
}

std::vector<std::uint8_t> Layout::inward(std::vector<std::uint8_t> marks) const {
  return marks.empty() || changes_nothing() ? std::move(marks) : gathered<std::uint8_t>(marks);
}

Cells Layout::inward(const Cells& cells) const {
  if (changes_nothing()) return cells;
  Cells::Columns columns;
  for (const std::size_t n : order_) {
    auto& column = columns.emplace_back(cells.axis(n).begin(), cells.axis(n).end());
    if (places_[n].empty()) continue;
    for (Index& i : column) i = i < outer_[n] ? places_[n][i] : kUnseen;
  }
  return Cells(std::move(columns));
}

Cells Layout::outward(const Cells& cells) const {
  if (changes_nothing() || cells.order() == 0) return cells;
  Cells::Columns columns(order_.size());
  for (std::size_t inner = 0; inner < order_.size(); ++inner) {
    const std::size_t n = order_[inner];
    for (const Index i : cells.axis(inner))
      columns[n].push_back(kept_[n].empty() ? i : kept_[n][i]);
  }
  return Cells(std::move(columns));
}

Axis axis_part(const Axis& axis, std::span<const Index> indices) {
  Axis part = axis;
  part.size = indices.size();
  part.labels.clear();
  for (std::size_t k = 0; !axis.labels.empty() && k < indices.size(); ++k)
    part.labels.push_back(axis.labels[indices[k]]);
  const double first = position(axis, indices[0]) - position(axis, 0);
  if (part.clock) part.clock->start += first * part.clock->step;
  part.coordinates = values_picked(axis.coordinates, indices, first);
  for (Covariate& covariate : part.covariates)
    covariate.values = values_picked(covariate.values, indices);
  return part;
}

}  // namespace tenfill
