#include "select/stack/settled_model.hpp"

#include <cmath>

#include "core/parallel.hpp"

namespace tenfill {

SettledModel::SettledModel(Shape shape, Values grid, Values spreads, Units units,
                           Calibration calibration)
    : GridModel(std::move(shape), std::move(grid), std::move(spreads)),
      units_(std::move(units)),
      calibration_(std::move(calibration)) {}

SettledModel::SettledModel(const ModelState& state)
    : SettledModel(state.shape, state.array("grid", cell_count(state.shape)),
                   state.array("spreads", cell_count(state.shape)),
                   Units(state.part(0), state.shape), Calibration(state.part(1))) {}

ModelState SettledModel::state() const {
  ModelState state = GridModel::state();
  state.kind = "settled";
  state.parts = {units_.state(), calibration_.state()};
  return state;
}

Intervals SettledModel::intervals(const Cells& cells, double level) const {
  const auto plain = spread(cells);
  const auto offsets = cells.offsets(shape());
  std::vector<float> spreads(plain.size());
  for (std::size_t k = 0; k < plain.size(); ++k) {
    // An unseen index gets the mean over its axis, which is about as wrong as the baseline.
    const double scale = units_.scale(units_.quantity(cells, k));
    spreads[k] = offsets[k] == SIZE_MAX ? 1 : scale > 0 ? static_cast<float>(plain[k] / scale) : 0;
  }
  return intervals_around(predict(cells), calibration_.half_widths(spreads, level), cells, units_);
}

std::unique_ptr<Model> settle(const Observations& grid, const Members& members, const Units& units,
                              const Validation& validation, const FitContext& context) {
  constexpr std::size_t kBatch = std::size_t{1} << 14;
  const Surroundings surroundings(grid, units);
  return grid.values().visit([&]<class T>(std::span<const T> given) {
    std::vector<T> filled(given.begin(), given.end());
    std::vector<T> spreads(given.size(), 0);
    run_tasks((given.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
      context.monitor.poll();
      std::vector<std::size_t> gaps;
      for (std::size_t at = batch * kBatch; at < std::min((batch + 1) * kBatch, given.size());
           ++at) {
        if (std::isnan(given[at])) gaps.push_back(at);
      }
      const Cells cells = Cells::at_offsets(grid.shape(), gaps);
      const Estimates estimates = validation.stack.apply(
          gather_evidence(opinions_of(members, cells), surroundings.clues(cells), cells, units));
      const auto values = plain_values(estimates.values, cells, units);
      const auto sizes = plain_spreads(estimates.spreads, cells, units);
      for (std::size_t k = 0; k < gaps.size(); ++k) {
        filled[gaps[k]] = static_cast<T>(values[k]);
        spreads[gaps[k]] = static_cast<T>(sizes[k]);
      }
    });
    std::vector<T> wanted;
    for (std::size_t at = 0; at < given.size(); ++at) {
      const bool unwanted = !context.unwanted.empty() && context.unwanted[at] != 0;
      if (std::isnan(given[at]) && !unwanted) wanted.push_back(spreads[at]);
    }
    std::unique_ptr<Model> model = std::make_unique<SettledModel>(
        grid.shape(), std::move(filled), std::move(spreads), units, validation.calibration);
    validation.describe(model->summary, moments(std::move(wanted)));
    return model;
  });
}

}  // namespace tenfill
