#include "run/strangers.hpp"

#include <algorithm>

#include "run/fit.hpp"
#include "run/left_out.hpp"
#include "select/folds/holdout.hpp"

namespace tenfill {
namespace {

enum class Acquaintance : std::uint8_t { known, empty_in_fit, new_id };

/// What the model knows of each series of a grid whose leading axis has length 1.
std::vector<Acquaintance> acquaintances(const EncodedModel& model, const Shape& shape,
                                        std::span<const std::vector<Index>> indices,
                                        bool named_columns) {
  const std::size_t leading = model.leading_axis();
  const Shape steps = strides(shape);
  std::vector<Acquaintance> all(cell_count(shape), Acquaintance::known);
  for (std::size_t s = 0; s < all.size(); ++s) {
    std::size_t fitted = 0;
    bool comparable = true;
    for (std::size_t n = 0; n < shape.size(); ++n) {
      if (n == leading) continue;
      const std::size_t own = s / steps[n] % shape[n];
      const std::size_t i = indices[n].empty() ? own : indices[n][own];
      // A column that the model lacks stays as it is at every station.
      const bool column = named_columns && n + 1 == shape.size();
      if (i == kUnseen) all[s] = column ? Acquaintance::known : Acquaintance::new_id;
      comparable &= indices[n].empty() ? shape[n] == model.shape()[n] : i != kUnseen;
      fitted = fitted * model.shape()[n] + i;
    }
    if (comparable && std::ranges::binary_search(model.empty_series(), fitted))
      all[s] = Acquaintance::empty_in_fit;
  }
  return all;
}

/// Whether the series are the places of a map, which their neighbours inform.
bool has_neighbours(const EncodedModel& model) {
  for (std::size_t n = 0; n < model.shape().size(); ++n) {
    if (n != model.leading_axis() && model.takes_any_length(n)) return true;
  }
  return false;
}

}  // namespace

Strangers::Strangers(const EncodedModel& model, const Observations& data,
                     std::span<const std::vector<Index>> indices, const FitContext& context)
    : leading_(model.leading_axis()), uninformed_{data.shape(), {}} {
  const bool new_ids = std::ranges::any_of(
      indices, [](const auto& own) { return std::ranges::count(own, kUnseen) > 0; });
  if (!new_ids && model.empty_series().empty()) return;
  uninformed_.shape[leading_] = 1;
  const auto known = acquaintances(model, uninformed_.shape, indices,
                                   model.encoder().has_axis() && data.schema().axis);
  const Observations grid =
      data.storage() == Storage::dense ? data : data.with_schema({}).to(Storage::dense);
  const CellMask empty = unmarked_fibres(observed_mask(grid), leading_);
  const std::vector<Index> hopeless = uninformed_series(grid, leading_);
  const bool can_search = data.count() >= kLeastToValidate;
  const bool map = has_neighbours(model);
  uninformed_.marks.resize(known.size());
  searched_.resize(known.size());
  for (std::size_t s = 0; s < known.size(); ++s) {
    bool stays = false;
    if (known[s] == Acquaintance::new_id) {
      stays = std::ranges::binary_search(hopeless, s);
      searched_[s] = can_search && !stays;
    } else if (known[s] == Acquaintance::empty_in_fit) {
      stays = empty.marks[s] != 0 || (!map && !can_search);
      searched_[s] = !map && !stays;
    }
    uninformed_.marks[s] = stays ? 1 : 0;
  }
  if (uninformed_.count() == 0) uninformed_.marks.clear();
  if (std::ranges::count(searched_, true) > 0)
    search_ = fit_model(data, {.seed = context.seed, .monitor = &context.monitor}, false);
}

std::vector<std::size_t> Strangers::series_of(const Cells& cells) const {
  Cells::Columns columns;
  for (std::size_t n = 0; n < cells.order(); ++n)
    columns.emplace_back(cells.axis(n).begin(), cells.axis(n).end());
  std::ranges::fill(columns[leading_], 0);
  return Cells(std::move(columns)).offsets(uninformed_.shape);
}

std::vector<std::size_t> Strangers::searched(const Cells& cells) const {
  std::vector<std::size_t> places;
  if (!search_) return places;
  const auto series = series_of(cells);
  for (std::size_t k = 0; k < series.size(); ++k) {
    if (series[k] != SIZE_MAX && searched_[series[k]]) places.push_back(k);
  }
  return places;
}

std::vector<bool> Strangers::are_uninformed(const Cells& cells) const {
  std::vector<bool> all(cells.size());
  if (uninformed_.marks.empty()) return all;
  const auto series = series_of(cells);
  for (std::size_t k = 0; k < series.size(); ++k)
    all[k] = series[k] != SIZE_MAX && uninformed_.marks[series[k]] != 0;
  return all;
}

}  // namespace tenfill
