#include "select/stack/stacked_model.hpp"

#include <cmath>
#include <numeric>

#include "core/state.hpp"
#include "select/stack/draws.hpp"
#include "select/stack/transform.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The places of the parts in the state; the members follow.
enum StackedPart : std::size_t {
  kUnitsPart,
  kStatisticsPart,
  kStackPart,
  kCalibrationPart,
  kMembersPart
};

StackedModel::Posteriors restored_members(const ModelState& state) {
  StackedModel::Posteriors members;
  for (std::size_t place = kMembersPart; place == kMembersPart || place < state.parts.size();
       ++place) {
    members.push_back(restore_member(state.part(place)));
    if (members.back()->shape() != state.shape) {
      throw InputError("the model is damaged: its parts differ in shape");
    }
  }
  return members;
}

}  // namespace

StackedModel::StackedModel(Posteriors members, Units units, IndexStatistics statistics, Stack stack,
                           Calibration calibration, bool as_fitted)
    : Model(members.front()->shape()),
      members_(std::move(members)),
      units_(std::move(units)),
      statistics_(std::move(statistics)),
      stack_(std::move(stack)),
      calibration_(std::move(calibration)),
      as_fitted_(as_fitted) {}

StackedModel::StackedModel(const ModelState& state)
    : Model(state.shape),
      members_(restored_members(state)),
      units_(state.part(kUnitsPart), state.shape),
      statistics_(state.part(kStatisticsPart), state.shape),
      stack_(state.part(kStackPart), statistics_.clues(Cells(Cells::Columns(state.shape.size()))),
             units_),
      calibration_(state.part(kCalibrationPart)),
      as_fitted_(state.index("as_fitted", 1)[0] != 0),
      plain_spreads_(state.indices.contains("plain_spreads")) {
  require_whole(stack_.members() == members_.size(), "members");
}

const Model& StackedModel::fitted(std::size_t member) const {
  const auto* model = dynamic_cast<const Model*>(members_[member].get());
  if (model == nullptr) throw InputError("this is the posterior for new data, and not a fit");
  return *model;
}

ModelState StackedModel::state() const {
  ModelState state{
      .kind = "stacked",
      .shape = shape(),
      .indices = {{"as_fitted", {as_fitted_ ? 1U : 0U}}},
      .parts = {units_.state(), statistics_.state(), stack_.state(), calibration_.state()}};
  if (plain_spreads_) state.indices["plain_spreads"] = {1};
  for (std::size_t m = 0; m < members_.size(); ++m) state.parts.push_back(fitted(m).state());
  return state;
}

Estimates StackedModel::estimate(const Cells& cells) const {
  constexpr std::size_t kBatch = std::size_t{1} << 18;
  Estimates all;
  while (all.values.size() < cells.size()) {
    std::vector<std::size_t> places(std::min(kBatch, cells.size() - all.values.size()));
    std::iota(places.begin(), places.end(), all.values.size());
    const Cells some = cells.pick(places);
    std::vector<Prediction> fits;
    for (const auto& member : members_) {
      auto& spreads = fits.emplace_back(prediction_of(*member, some)).spreads;
      for (std::size_t k = 0; plain_spreads_ && k < spreads.size(); ++k)
        spreads[k] *= units_.scale(units_.quantity(some, k));
    }
    const Estimates batch = stack_.apply({fits, statistics_.clues(some), some, units_}, units_);
    all.values.insert(all.values.end(), batch.values.begin(), batch.values.end());
    all.spreads.insert(all.spreads.end(), batch.spreads.begin(), batch.spreads.end());
  }
  return all;
}

std::vector<double> StackedModel::predict(const Cells& cells) const {
  return as_fitted_ ? members_[0]->predict(cells)
                    : plain_values(estimate(cells).values, cells, units_);
}

Values StackedModel::grid() const { return as_fitted_ ? members_[0]->grid() : Model::grid(); }

std::vector<double> StackedModel::spread(const Cells& cells) const {
  return plain_spreads(estimate(cells).spreads, cells, units_);
}

Intervals StackedModel::intervals(const Cells& cells, double level) const {
  const Estimates estimates = estimate(cells);
  return intervals_around(
      as_fitted_ ? predict(cells) : plain_values(estimates.values, cells, units_),
      calibration_.half_widths(estimates.spreads, cells, units_, level), cells, units_);
}

Factors StackedModel::factors() const {
  return as_fitted_ ? fitted(0).factors() : Model::factors();
}

std::vector<double> StackedModel::draw(const Cells& cells, std::uint64_t seed) const {
  return independent_draw(prediction_of(*this, cells), cells, units_, seed);
}

std::unique_ptr<Posterior> StackedModel::condition(const Observations& given,
                                                   const FitContext& context) const {
  if (given.order() != shape().size() ||
      (units_.axis() && given.shape()[*units_.axis()] != units_.quantities())) {
    throw InputError("the new data does not have the model's axes");
  }
  const Observations data =
      given.schema().axis == units_.axis()
          ? given
          : given.with_schema({units_.axis(), std::vector<Variable>(units_.quantities())});
  Posteriors posteriors;
  for (std::size_t m = 0; m < members_.size(); ++m)
    posteriors.push_back(fitted(m).condition(data, context));
  auto posterior = std::make_unique<StackedModel>(std::move(posteriors), units_,
                                                  statistics_.with_rows_of(data, units_), stack_,
                                                  calibration_, as_fitted_);
  posterior->plain_spreads_ = plain_spreads_;
  return posterior;
}

}  // namespace tenfill
