#include "run/cropped_fit.hpp"

#include <algorithm>

#include "core/mask.hpp"
#include "methods/common/grid_model.hpp"

namespace tenfill {
namespace {

/// For each axis, the new index of each old one.
using Renumbering = std::vector<std::vector<Index>>;

Cells renumbered(const Cells& cells, const Renumbering& numbers) {
  Cells::Columns columns(cells.order());
  for (std::size_t n = 0; n < cells.order(); ++n) {
    columns[n].reserve(cells.size());
    for (const Index i : cells.axis(n)) columns[n].push_back(i == kUnseen ? i : numbers[n][i]);
  }
  return Cells(std::move(columns));
}

class CroppedModel : public Model {
 public:
  CroppedModel(const Shape& whole, std::unique_ptr<Model> inner, const Renumbering& outward)
      : Model(whole), inner_(std::move(inner)) {
    summary = inner_->summary;
    summary.shape = whole;
    summary.held_out.cells = renumbered(summary.held_out.cells, outward);
    for (std::size_t n = 0; n < whole.size(); ++n) {
      inward_.emplace_back(whole[n], kUnseen);
      for (Index i = 0; i < outward[n].size(); ++i) inward_[n][outward[n][i]] = i;
    }
  }

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override {
    return inner_->predict(renumbered(cells, inward_));
  }
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override {
    return inner_->spread(renumbered(cells, inward_));
  }
  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override {
    return inner_->intervals(renumbered(cells, inward_), level);
  }
  [[nodiscard]] ModelState state() const override { return GridModel(shape(), grid()).state(); }

 private:
  std::unique_ptr<Model> inner_;
  Renumbering inward_;
};

template <class T>
std::vector<T> unmarked_cells(std::span<const T> all, const CellMask& dropped) {
  std::vector<T> kept;
  kept.reserve(all.size() - dropped.count());
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (dropped.marks[at] == 0) kept.push_back(all[at]);
  }
  return kept;
}

std::vector<Axis> cropped_axes(const std::vector<Axis>& whole, const Renumbering& kept) {
  std::vector<Axis> axes = whole;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    axes[n].size = kept[n].size();
    if (axes[n].labels.empty()) continue;
    axes[n].labels.clear();
    for (const Index i : kept[n]) axes[n].labels.push_back(whole[n].labels[i]);
  }
  return axes;
}

}  // namespace

std::unique_ptr<Model> fit_without(const Observations& data, const LeftOut& left, Request request) {
  if (data.storage() == Storage::list || left.count == 0) return fit(data, request);
  request.unwanted = left.cells.marks;
  if (std::ranges::all_of(left.slices, [](const auto& indices) { return indices.empty(); })) {
    return fit(data, request);
  }
  Renumbering kept(data.order());
  CellMask dropped{data.shape(), std::vector<std::uint8_t>(data.values().size(), 0)};
  for (std::size_t n = 0; n < data.order(); ++n) {
    for (const Index i : left.slices[n]) set_slice(dropped, n, i, 1);
    for (Index i = 0; i < data.shape()[n]; ++i) {
      if (!std::ranges::binary_search(left.slices[n], i)) kept[n].push_back(i);
    }
  }
  auto unwanted = unmarked_cells(request.unwanted, dropped);
  if (left.count == dropped.count()) unwanted.clear();
  request.unwanted = unwanted;
  const auto cropped = Observations::dense(
      cropped_axes(data.axes(), kept),
      data.values().visit([&](auto all) { return Values(unmarked_cells(all, dropped)); }));
  return std::make_unique<CroppedModel>(data.shape(), fit(cropped, request), kept);
}

}  // namespace tenfill
