#include <fmt/format.h>

#include "core/wording.hpp"
#include "run/limits.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {
namespace {

/// Throws InputError unless the cells suit the shape.
std::size_t count_unseen(const Cells& cells, const Shape& shape) {
  if (cells.order() != shape.size()) {
    throw InputError(
        fmt::format("the cells asked for have {} indices each, and the data has {} axes",
                    cells.order(), shape.size()));
  }
  std::vector<bool> unseen(cells.size(), false);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const auto column = cells.axis(n);
    for (std::size_t k = 0; k < column.size(); ++k) {
      if (column[k] < shape[n]) continue;
      if (column[k] != kUnseen) {
        throw InputError(
            fmt::format("index {} is past axis {} of length {}", column[k], n, shape[n]));
      }
      unseen[k] = true;
    }
  }
  return static_cast<std::size_t>(std::count(unseen.begin(), unseen.end(), true));
}

}  // namespace

Completion predict(const Model& model, const std::vector<Axis>& axes, const Cells& cells,
                   const FillRules& rules) {
  const FillLimits limits(rules, axes);
  Completion result{.summary = model.summary};
  if (cells.size() == 0) return result;
  Summary& summary = result.summary;
  summary.filled = cells.size();
  summary.unseen = count_unseen(cells, model.shape());
  if (summary.unseen > 0) {
    summary.notes.push_back(fmt::format(
        "Predicted from the other axes alone: {} with an id that the data did not have.",
        counted(summary.unseen, "cell")));
  }
  const auto columns = cells.axis(cells.order() - 1);
  std::vector<double> values = model.predict(cells);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = limits.keep<double>(values[k], columns[k]);
  }
  if (rules.level) {
    Intervals band = model.intervals(cells, *rules.level);
    for (std::size_t k = 0; k < values.size(); ++k) {
      band.lower[k] = std::min(limits.keep<double>(band.lower[k], columns[k]), values[k]);
      band.upper[k] = std::max(limits.keep<double>(band.upper[k], columns[k]), values[k]);
    }
    result.lower = std::move(band.lower);
    result.upper = std::move(band.upper);
  }
  result.filled = std::move(values);
  return result;
}

}  // namespace tenfill
