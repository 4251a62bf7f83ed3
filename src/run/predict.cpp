#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "run/answers.hpp"
#include "run/axes.hpp"
#include "run/columns.hpp"
#include "run/forecast.hpp"

namespace tenfill {
namespace {

/// Throws InputError unless the cells suit the shape, but for later steps of `time`.
std::size_t count_unseen(const Cells& cells, const Shape& shape, std::optional<std::size_t> time) {
  if (cells.order() != shape.size()) {
    throw InputError(
        fmt::format("the cells asked for have {} indices each, and the data has {} axes",
                    cells.order(), shape.size()));
  }
  std::vector<bool> unseen(cells.size(), false);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const auto column = cells.axis(n);
    for (std::size_t k = 0; k < column.size(); ++k) {
      if (column[k] == kUnseen) unseen[k] = true;
      if (column[k] < shape[n] || column[k] == kUnseen || n == time) continue;
      throw InputError(
          fmt::format("index {} is past axis {} of length {}", column[k], n, shape[n]));
    }
  }
  return static_cast<std::size_t>(std::count(unseen.begin(), unseen.end(), true));
}

/// How far the cells reach past the end of an axis.
std::size_t steps_ahead(const Cells& cells, const Shape& shape, std::size_t axis) {
  std::size_t end = shape[axis];
  for (const Index i : cells.axis(axis))
    end = i == kUnseen ? end : std::max<std::size_t>(end, i + 1);
  return end - shape[axis];
}

/// The cells, with any past the end of an axis at its last index.
Cells held_at_the_end(const Cells& cells, const Shape& shape, std::size_t axis) {
  Cells::Columns columns;
  for (std::size_t n = 0; n < cells.order(); ++n)
    columns.emplace_back(cells.axis(n).begin(), cells.axis(n).end());
  for (Index& i : columns[axis]) i = i == kUnseen ? i : std::min<Index>(i, shape[axis] - 1);
  return Cells(std::move(columns));
}

}  // namespace

Completion predict(const Model& model, const std::vector<Axis>& axes, const Cells& cells,
                   const FillRules& rules) {
  Summary summary = model.summary;
  if (cells.size() == 0) return answer(model, std::move(summary), axes, cells, rules);
  const auto time = time_axis(axes);
  summary.unseen = count_unseen(cells, model.shape(), time);
  if (summary.unseen > 0) {
    summary.notes.push_back(fmt::format(
        "Predicted from the other axes alone: {} with an id that the data did not have.",
        counted(summary.unseen, "cell")));
  }
  const std::size_t ahead = time ? steps_ahead(cells, model.shape(), *time) : 0;
  const Cells within = ahead > 0 ? held_at_the_end(cells, model.shape(), *time) : cells;
  if (ahead > 0 && can_forecast(model, *time)) {
    const auto later = forecast(model, axes, *time, ahead);
    summary.columns.clear();
    restate_errors(summary, {moments(later->spread(cells))});
    summary.notes.push_back(
        fmt::format("Forecast up to {} after the data.", counted(ahead, "step")));
    return answer(*later, std::move(summary), axes, cells, rules);
  }
  if (ahead > 0)
    summary.warnings.emplace_back(
        "this model cannot forecast, so times after its data are answered as its last time is");
  const auto* encoded = dynamic_cast<const EncodedModel*>(&model);
  if (const std::size_t forgotten = encoded != nullptr ? encoded->count_forgotten(within) : 0;
      forgotten > 0) {
    summary.warnings.push_back(
        fmt::format("a model does not hold the observed values, so {} that had one got only a mean",
                    counted(forgotten, "cell")));
  }
  return answer(model, std::move(summary), axes, within, rules);
}

}  // namespace tenfill
