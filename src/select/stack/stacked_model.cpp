#include "select/stack/stacked_model.hpp"

#include <cmath>
#include <numeric>

#include "methods/common/grid_model.hpp"
#include "select/stack/transformed_model.hpp"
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

Members restored_members(const ModelState& state) {
  Members members;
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

StackedModel::StackedModel(Members members, Units units, IndexStatistics statistics,
                           const Validation& validation, bool as_fitted)
    : Model(members.front()->shape()),
      members_(std::move(members)),
      units_(std::move(units)),
      statistics_(std::move(statistics)),
      stack_(validation.stack),
      calibration_(validation.calibration),
      as_fitted_(as_fitted) {}

StackedModel::StackedModel(const ModelState& state)
    : Model(state.shape),
      members_(restored_members(state)),
      units_(state.part(kUnitsPart), state.shape),
      statistics_(state.part(kStatisticsPart), state.shape),
      stack_(state.part(kStackPart), evidence_for(Cells(Cells::Columns(state.shape.size(), {0}))),
             kind_count(units_)),
      calibration_(state.part(kCalibrationPart)),
      as_fitted_(state.index("as_fitted", 1)[0] != 0) {}

ModelState StackedModel::state() const {
  ModelState state{
      .kind = "stacked",
      .shape = shape(),
      .indices = {{"as_fitted", {as_fitted_ ? 1U : 0U}}},
      .parts = {units_.state(), statistics_.state(), stack_.state(), calibration_.state()}};
  for (const auto& member : members_) state.parts.push_back(member->state());
  return state;
}

Evidence StackedModel::evidence_for(const Cells& cells) const {
  return gather_evidence(opinions_of(members_, cells), statistics_.clues(cells), cells, units_);
}

Estimates StackedModel::estimate(const Cells& cells) const {
  constexpr std::size_t kBatch = std::size_t{1} << 18;
  Estimates all;
  while (all.values.size() < cells.size()) {
    std::vector<std::size_t> places(std::min(kBatch, cells.size() - all.values.size()));
    std::iota(places.begin(), places.end(), all.values.size());
    const Estimates batch = stack_.apply(evidence_for(cells.pick(places)));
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
      calibration_.half_widths(estimates.spreads, level), cells, units_);
}

Factors StackedModel::factors() const {
  return as_fitted_ ? members_[0]->factors() : Model::factors();
}

std::unique_ptr<Posterior> StackedModel::condition(const Observations& data,
                                                   const FitContext& context) const {
  if (as_fitted_) return members_[0]->condition(data, context);
  if (stack_.corrects() || shape().size() != 2) return Model::condition(data, context);
  const std::vector<double> rows = data.values().copy<double>();
  std::vector<std::size_t> gaps;
  Cells::Columns columns(2);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (!std::isnan(rows[at])) continue;
    gaps.push_back(at);
    columns[0].push_back(kUnseen);
    columns[1].push_back(static_cast<Index>(at % shape()[1]));
  }
  std::vector<Opinion> opinions;
  for (const auto& member : members_) {
    const auto filled = member->fill_rows(rows);
    auto& values = opinions.emplace_back().values;
    for (const std::size_t at : gaps) values.push_back(filled[at]);
  }
  const Cells cells(std::move(columns));
  const Evidence evidence =
      gather_evidence(opinions, IndexStatistics().clues(cells), cells, units_);
  const auto values = plain_values(
      stack_.weights().apply(evidence.predictions, evidence.clues.kinds), cells, units_);
  std::vector<double> filled(rows.begin(), rows.end());
  for (std::size_t k = 0; k < gaps.size(); ++k) filled[gaps[k]] = values[k];
  return std::make_unique<GridPosterior>(data.shape(), std::move(filled));
}

}  // namespace tenfill
