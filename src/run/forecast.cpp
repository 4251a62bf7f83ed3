#include "run/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/mask.hpp"
#include "core/memory.hpp"
#include "core/state.hpp"
#include "core/wording.hpp"
#include "problem/profile.hpp"

namespace tenfill {
namespace {

std::vector<Index> last_indices(std::size_t size, std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), size - count);
  return indices;
}

/// Answers from the model up to the end of its data, and from the forecast after it.
class Forecast : public Posterior {
 public:
  Forecast(Shape shape, const Model& model, std::size_t axis, std::size_t window,
           std::unique_ptr<Posterior> ahead)
      : Posterior(std::move(shape)),
        model_(model),
        axis_(axis),
        window_(window),
        ahead_(std::move(ahead)) {}

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override {
    return joined(cells,
                  [](const Posterior& part, const Cells& some) { return part.predict(some); });
  }
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override {
    return joined(cells,
                  [](const Posterior& part, const Cells& some) { return part.spread(some); });
  }
  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override {
    return {joined(cells, [&](const Posterior& part,
                              const Cells& some) { return part.intervals(some, level).lower; }),
            joined(cells, [&](const Posterior& part, const Cells& some) {
              return part.intervals(some, level).upper;
            })};
  }

 private:
  template <class Ask>
  [[nodiscard]] std::vector<double> joined(const Cells& cells, Ask ask) const {
    const std::size_t end = model_.shape()[axis_];
    std::vector<double> all(cells.size(), kNaN);
    for (const bool later : {false, true}) {
      std::vector<std::size_t> places;
      Cells::Columns columns(cells.order());
      for (std::size_t k = 0; k < cells.size(); ++k) {
        const Index step = cells.axis(axis_)[k];
        if ((step >= end && step != kUnseen) != later) continue;
        places.push_back(k);
        for (std::size_t n = 0; n < columns.size(); ++n) columns[n].push_back(cells.axis(n)[k]);
        if (later) columns[axis_].back() -= static_cast<Index>(end - window_);
      }
      if (places.empty()) continue;
      const auto values =
          ask(later ? *ahead_ : static_cast<const Posterior&>(model_), Cells(std::move(columns)));
      for (std::size_t k = 0; k < values.size(); ++k) all[places[k]] = values[k];
    }
    return all;
  }

  const Model& model_;
  std::size_t axis_;
  std::size_t window_;
  std::unique_ptr<Posterior> ahead_;
};

}  // namespace

void keep_last_steps(EncodedModel& model, const Observations& grid) {
  constexpr std::size_t kFewestSteps = 48;
  constexpr double kLongestCycle = 2100;
  const std::size_t axis = model.leading_axis();
  const Axis& time = grid.axes()[axis];
  if (!time.time || !time.clock || !time.coordinates.empty() || time.size < 4) return;
  std::size_t steps = kFewestSteps;
  for (const double cycle : cycles_of(time)) {
    if (cycle <= kLongestCycle) steps = std::max(steps, static_cast<std::size_t>(2.5 * cycle));
  }
  steps = std::min(steps, time.size / 2);
  std::vector<std::vector<Index>> kept(grid.order());
  kept[axis] = last_indices(time.size, steps);
  model.keep_window(Layout(grid.shape(), {}, std::move(kept)).inward(grid).values());
  model.summary.notes.push_back(fmt::format(
      "To forecast from, the model also keeps the values of the last {}.", counted(steps, "step")));
}

bool can_forecast(const Model& model, std::size_t axis) {
  const auto* encoded = dynamic_cast<const EncodedModel*>(&model);
  return encoded != nullptr && !encoded->window().empty() && encoded->leading_axis() == axis;
}

std::unique_ptr<Posterior> forecast(const Model& model, const std::vector<Axis>& axes,
                                    std::size_t axis, std::size_t steps) {
  const Values& window = dynamic_cast<const EncodedModel&>(model).window();
  const AroundAxis around(model.shape(), axis);
  const std::size_t kept = window.size() / (around.outer * around.inner);
  require_whole(kept > 0 && kept <= around.length, "last steps");
  if (steps > 10 * around.length) {
    throw InputError(
        fmt::format("a time lies {} after the data, which has {}; a forecast goes no more than ten "
                    "times as far",
                    counted(steps, "step"), with_commas(around.length)));
  }
  std::vector<Axis> later = axes;
  later[axis] = axis_part(axes[axis], last_indices(around.length, kept));
  later[axis].labels.clear();
  later[axis].covariates.clear();
  later[axis].size += steps;
  require_memory(100.0 * static_cast<double>(cell_count(shape_of(later))),
                 "a forecast of " + counted(steps, "step"));
  std::vector<double> grid(cell_count(shape_of(later)), kNaN);
  for (std::size_t at = 0, run = kept * around.inner; at < around.outer * run; ++at)
    grid[at + at / run * steps * around.inner] = window[at];
  Monitor unwatched;
  auto ahead = model.condition(Observations::dense(std::move(later), std::move(grid)), {unwatched});
  Shape shape = model.shape();
  shape[axis] += steps;
  return std::make_unique<Forecast>(std::move(shape), model, axis, kept, std::move(ahead));
}

}  // namespace tenfill
