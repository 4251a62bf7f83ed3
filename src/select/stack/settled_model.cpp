#include "select/stack/settled_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "core/scan.hpp"
#include "core/wording.hpp"
#include "problem/profile.hpp"
#include "select/stack/drift.hpp"

namespace tenfill {

SettledModel::Learned ready(Ensemble ensemble) {
  std::promise<Ensemble> promise;
  promise.set_value(std::move(ensemble));
  return promise.get_future();
}

SettledModel::SettledModel(const Shape& shape, Values grid, Values spreads, Units units,
                           Calibration calibration)
    : GridModel(shape, std::move(grid), std::move(spreads)),
      units_(std::move(units)),
      calibration_(std::move(calibration)) {}

SettledModel::SettledModel(const ModelState& state)
    : GridModel(state), units_(state.part(0), state.shape), calibration_(state.part(1)) {
  (void)state.array("spreads", state.array("grid").size());
  if (state.parts.size() > 2) learned_ = ready(Ensemble(state.part(2)));
}

ModelState SettledModel::state() const {
  ModelState state = GridModel::state();
  state.kind = "settled";
  state.parts = {units_.state(), calibration_.state()};
  if (learned_.valid()) state.parts.push_back(learned_.get().state());
  return state;
}

std::unique_ptr<SettledModel> SettledModel::of(
    const Surroundings& surroundings, const Ensemble& ensemble,
    std::span<const std::shared_ptr<const Posterior>> posteriors, Learned learned,
    const FitContext& context, const StarvedSeries* starved, std::span<const double> drifts) {
  constexpr std::size_t kBatch = std::size_t{1} << 13;
  constexpr std::size_t kSampledGaps = 200'000;
  const Observations& grid = surroundings.data();
  // A record's fill does not depend on the records beside it.
  const Units units = starved != nullptr && !is_record_table(grid)
                          ? ensemble.units.with_range_of(grid)
                          : ensemble.units;
  Units limits = units;
  if (starved != nullptr) limits.widen(grid.schema());
  return grid.values().visit([&]<class T>(std::span<const T> given) {
    Buffer<T> filled = copy_of(given);
    Buffer<T> spreads(given.size());
    map_cells(given, spreads.data(), [](T /*value*/) { return T{0}; });
    std::vector<std::vector<double>> wanted((given.size() + kBatch - 1) / kBatch);
    const std::size_t thinning = (given.size() - grid.count()) / kSampledGaps + 1;
    run_tasks(wanted.size(), [&](std::size_t batch) {
      context.monitor.poll();
      const auto gaps =
          gaps_between(given, batch * kBatch, std::min((batch + 1) * kBatch, given.size()));
      if (gaps.empty()) return;
      const Cells cells = Cells::at_offsets(grid.shape(), gaps);
      std::vector<Prediction> fits;
      for (const auto& posterior : posteriors) fits.push_back(prediction_of(*posterior, cells));
      const Evidence evidence(fits, surroundings.clues(cells), cells, units);
      Estimates estimates = ensemble.stack.apply(evidence, units);
      doubt_extrapolations(evidence.quantities, units, estimates);
      auto values =
          ensemble.as_fitted ? fits[0].values : plain_values(estimates.values, cells, limits);
      auto sizes = plain_spreads(estimates.spreads, cells, units);
      if (starved != nullptr) starved->mend(cells, fits, values, sizes);
      for (std::size_t k = 0; k < gaps.size(); ++k) {
        if (!drifts.empty()) sizes[k] = std::hypot(sizes[k], drifts[gaps[k] % drifts.size()]);
        filled[gaps[k]] = static_cast<T>(values[k]);
        spreads[gaps[k]] = static_cast<T>(sizes[k]);
        if (k % thinning == 0 && (context.unwanted.empty() || context.unwanted[gaps[k]] == 0))
          wanted[batch].push_back(sizes[k]);
      }
    });
    auto model = std::make_unique<SettledModel>(grid.shape(), std::move(filled), std::move(spreads),
                                                limits, ensemble.calibration);
    for (std::size_t batch = 1; batch < wanted.size(); ++batch)
      wanted[0].insert(wanted[0].end(), wanted[batch].begin(), wanted[batch].end());
    model->gap_spreads_ = moments(std::move(wanted[0]));
    model->drawer_ = std::make_shared<JointDrawer>(grid, learned);
    model->learned_ = std::move(learned);
    return model;
  });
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
  return intervals_around(predict(cells), calibration_.half_widths(spreads, cells, units_, level),
                          cells, units_);
}

std::vector<double> SettledModel::draw(const Cells& cells, std::uint64_t seed) const {
  return drawer_ ? drawer_->draw(prediction_of(*this, cells), cells, units_, summary.held_out, seed)
                 : independent_draw(prediction_of(*this, cells), cells, units_, seed);
}

std::unique_ptr<Posterior> SettledModel::condition(const Observations& data,
                                                   const FitContext& context) const {
  if (!learned_.valid())
    throw InputError(
        "this model holds only the fills of its own data; fit it again to fill new data");
  if (data.order() != shape().size() || (units_.axis() && data.shape().back() != shape().back())) {
    throw InputError("the new data does not have the model's axes and columns");
  }
  // Rows that come bare are like the fitted ones.
  Observations grid = data.to(Storage::dense);
  if (units_.axis() && !grid.schema().axis)
    grid = grid.with_schema({units_.axis(), std::vector<Variable>(units_.quantities())});
  FitContext trial = context;
  trial.unwanted = {};
  const auto drifts = drifts_in(
      grid, units_, [&](const Observations& part) { return posterior_for(part, {}, trial); });
  auto posterior = posterior_for(grid, drifts, context);
  for (std::size_t c = 0; c < drifts.size(); ++c) {
    if (drifts[c] > 0) posterior->drifted_.push_back(c);
  }
  return posterior;
}

std::unique_ptr<SettledModel> SettledModel::posterior_for(const Observations& grid,
                                                          std::span<const double> drifts,
                                                          const FitContext& context) const {
  const Ensemble& ensemble = learned_.get();
  const StarvedSeries starved(grid, ensemble);
  const auto fits = ensemble.condition(grid, context, !starved.all());
  auto posterior = of({grid, ensemble.units}, ensemble, fits, learned_, context, &starved, drifts);
  if (const auto names = ensemble.refitted(grid); !names.empty() && !starved.all()) {
    posterior->summary.notes.push_back(
        "Fitted again to the new data, with the model's settings: " + first_few(names) + ".");
  }
  return posterior;
}

}  // namespace tenfill
