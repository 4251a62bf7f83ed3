#include "run/encoded_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/normal.hpp"
#include "core/random.hpp"
#include "core/state.hpp"
#include "core/wording.hpp"
#include "methods/common/grid_model.hpp"
#include "problem/stored.hpp"
#include "problem/tally.hpp"
#include "select/stack/settled_model.hpp"
#include "tenfill/method.hpp"

namespace tenfill {
namespace {

/// The inner model comes last.
enum EncodedPart : std::size_t { kEncoderPart, kLayoutPart, kCensoredPart, kOutlinePart };

/// The possible value that is nearest to `bound` and no further than it from `value`.
double bound_within(const Domain& domain, double bound, double value) {
  const double nearest = domain.nearest(bound);
  if (std::abs(nearest - value) <= std::abs(bound - value)) return nearest;
  if (domain.codes.empty()) return domain.rounds() ? nearest + (nearest < value ? 1 : -1) : nearest;
  return *(std::ranges::lower_bound(domain.codes, nearest) + (nearest < value ? 1 : -1));
}

/// `places` are within a row of the problem's data.
std::string drift_warning(const PosedProblem& problem, std::span<const std::size_t> places) {
  const Cells cells = problem.layout.outward(Cells::at_offsets(problem.data.shape(), places));
  std::vector<std::string> names;
  for (const Encoder::Entry& entry : problem.encoder.entries()) {
    const auto is_own = [&](Index c) { return c >= entry.first && c < entry.first + entry.width; };
    if (problem.encoder.has_axis() && !entry.variable.name.empty() &&
        std::ranges::any_of(cells.axis(cells.order() - 1), is_own))
      names.push_back("'" + entry.variable.name + "'");
  }
  return fmt::format(
      "the new data behaves otherwise than the fitted data{}, so the errors and intervals are "
      "widened; fill it without the model, or fit again",
      names.empty() ? "" : " in " + first_few(names));
}

}  // namespace

EncodedModel::EncodedModel(const Shape& shape, PosedProblem problem,
                           std::shared_ptr<const Posterior> inner)
    : Model(shape), problem_(std::move(problem)), inner_(std::move(inner)) {
  problem_.unwanted = {};
  summary.warnings = problem_.warnings;
  if (const auto* model = dynamic_cast<const Model*>(inner_.get()))
    summary.notes = model->summary.notes;
  if (dynamic_cast<const GridModel*>(inner_.get()) == nullptr) return;
  means_ = std::async(std::launch::deferred, [data = problem_.data] { return IndexMeans(data); });
}

EncodedModel::EncodedModel(const ModelState& state)
    : Model(state.shape),
      problem_{outline_from(state.part(kOutlinePart)),
               {},
               Encoder(state.part(kEncoderPart)),
               Layout(state.part(kLayoutPart)),
               CensoredFills(state.part(kCensoredPart))},
      inner_(restore_model(state.parts.back())),
      window_(state.array("window")),
      empty_series_(state.index("empty_series")) {
  const Encoder& encoder = problem_.encoder;
  const std::size_t variables =
      encoder.has_axis() ? state.shape.back() : std::min<std::size_t>(encoder.entries().size(), 1);
  require_whole(encoder.entries().size() == variables &&
                    encoder.encoded_shape(state.shape) == problem_.layout.outer() &&
                    problem_.layout.inner() == inner_->shape() &&
                    inner_->shape() == problem_.data.shape() && leading_axis() < state.shape.size(),
                "shapes");
  if (const ModelState* means = find_part(state, "index_means")) {
    means_ = std::async(std::launch::deferred,
                        [known = IndexMeans(*means, inner_->shape())] { return known; });
  }
}

ModelState EncodedModel::state() const {
  ModelState state{.kind = "encoded",
                   .shape = shape(),
                   .arrays = {{"window", window_}},
                   .indices = {{"empty_series", empty_series_}},
                   .parts = {problem_.encoder.state(), problem_.layout.state(),
                             problem_.censored.state(), outline_state(problem_.data)}};
  if (means_.valid()) state.parts.push_back(means_.get().state());
  ModelState& inner = state.parts.emplace_back(fitted().state());
  if (!means_.valid() || problem_.data.storage() == Storage::list) return state;
  Values& grid = inner.arrays.at("grid");
  grid = grid.visit([&]<class T>(std::span<const T> all) {
    std::vector<T> fills(all.begin(), all.end());
    for (std::size_t at = 0; at < fills.size(); ++at) {
      if (!std::isnan(problem_.data.values()[at])) fills[at] = std::numeric_limits<T>::quiet_NaN();
    }
    return Values(std::move(fills));
  });
  return state;
}

std::size_t EncodedModel::leading_axis() const {
  const auto& axes = problem_.data.axes();
  const auto time = std::ranges::find_if(axes, &Axis::time);
  return problem_.layout.order()[time == axes.end() ? 0 : time - axes.begin()];
}

bool EncodedModel::takes_any_length(std::size_t axis) const {
  const Shape& order = problem_.layout.order();
  const auto inner = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
  return problem_.data.axes()[inner].ordered == true;
}

const Model& EncodedModel::fitted() const {
  const auto* model = dynamic_cast<const Model*>(inner_.get());
  if (model == nullptr) throw InputError("this is the posterior for new data, and not a fit");
  return *model;
}

Cells EncodedModel::inward(const Cells& cells) const {
  return problem_.layout.inward(problem_.encoder.channels_of(cells));
}

template <class Use>
void EncodedModel::for_each_unknown(const Cells& channels, std::span<const double> values,
                                    Use use) const {
  for (std::size_t k = 0; means_.valid() && k < values.size(); ++k) {
    bool unknown = std::isnan(values[k]);
    for (std::size_t n = 0; n < channels.order(); ++n) unknown |= channels.axis(n)[k] == kUnseen;
    if (unknown) use(k);
  }
}

template <class Use>
void EncodedModel::for_each_censored(const Cells& cells, Use use) const {
  if (problem_.censored.offsets().empty()) return;
  const auto offsets = cells.offsets(shape());
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    if (const auto place = problem_.censored.find(offsets[k])) use(k, *place);
  }
}

std::vector<double> EncodedModel::channel_values(const Cells& channels) const {
  std::vector<double> values = inner_->predict(channels);
  const auto variables = problem_.data.schema().axis;
  const bool named = !problem_.encoder.entries().empty();
  for_each_unknown(channels, values, [&](std::size_t k) {
    // Other columns, in other units, say nothing of one that the fit did not have.
    values[k] = named && variables && channels.axis(*variables)[k] == kUnseen
                    ? kNaN
                    : means_.get().value(channels, k);
  });
  return values;
}

std::size_t EncodedModel::count_forgotten(const Cells& cells) const {
  if (!means_.valid() || problem_.data.storage() == Storage::dense) return 0;
  const Cells channels = inward(cells);
  const auto values = inner_->predict(channels);
  const auto offsets = channels.offsets(inner_->shape());
  std::size_t count = 0;
  for (std::size_t k = 0; k < values.size(); ++k)
    count += std::isnan(values[k]) && offsets[k] != SIZE_MAX ? 1 : 0;
  return std::min(count, cells.size());
}

std::vector<double> EncodedModel::predict(const Cells& cells) const {
  std::vector<double> values = problem_.encoder.decode(cells, channel_values(inward(cells)));
  for_each_censored(cells, [&](std::size_t k, std::size_t place) {
    values[k] = problem_.censored.moments(place).first;
  });
  return values;
}

Values EncodedModel::grid() const {
  const bool same = problem_.encoder.entries().empty() && problem_.layout.changes_nothing() &&
                    problem_.data.storage() == Storage::dense;
  return same ? inner_->grid() : Model::grid();
}

std::vector<double> EncodedModel::spread(const Cells& cells) const {
  const Cells channels = inward(cells);
  std::vector<double> spreads = inner_->spread(channels);
  if (spreads.empty()) return spreads;
  if (means_.valid()) {
    for_each_unknown(channels, inner_->predict(channels),
                     [&](std::size_t k) { spreads[k] = means_.get().spread(channels, k); });
  }
  spreads = problem_.encoder.decode_spreads(cells, channel_values(channels), std::move(spreads));
  for_each_censored(cells, [&](std::size_t k, std::size_t place) {
    spreads[k] = problem_.censored.moments(place).second;
  });
  return spreads;
}

Intervals EncodedModel::intervals(const Cells& cells, double level) const {
  const Cells channels = inward(cells);
  const double z = normal_quantile((1 + level) / 2);
  Intervals band = inner_->intervals(channels, level);
  if (means_.valid()) {
    for_each_unknown(channels, inner_->predict(channels), [&](std::size_t k) {
      band.lower[k] = means_.get().value(channels, k) - z * means_.get().spread(channels, k);
      band.upper[k] = means_.get().value(channels, k) + z * means_.get().spread(channels, k);
    });
  }
  const auto& entries = problem_.encoder.entries();
  if (entries.empty()) return band;
  const std::vector<double> values = predict(cells);
  const bool bearings = std::ranges::any_of(
      entries, [](const Encoder::Entry& entry) { return entry.domain.kind == Kind::circular; });
  const std::vector<double> spreads = bearings ? spread(cells) : std::vector<double>();
  Intervals result{values, values};
  for (std::size_t k = 0, at = 0; k < values.size(); ++k) {
    const std::size_t v = problem_.encoder.variable_of(cells, k);
    const Encoder::Entry plain;
    const Encoder::Entry& entry = v < entries.size() ? entries[v] : plain;
    const Domain& domain = entry.domain;
    if (domain.kind == Kind::circular) {
      const double half = std::min(z * spreads[k], (domain.most - domain.least) / 2);
      result.lower[k] -= half;
      result.upper[k] += half;
    } else if (domain.kind != Kind::category && !std::isnan(values[k])) {
      if (band.lower[at] < values[k])
        result.lower[k] = bound_within(domain, band.lower[at], values[k]);
      if (band.upper[at] > values[k])
        result.upper[k] = bound_within(domain, band.upper[at], values[k]);
    }
    at += entry.width;
  }
  for_each_censored(cells, [&](std::size_t k, std::size_t place) {
    result.lower[k] = problem_.censored.quantile(place, (1 - level) / 2);
    result.upper[k] = problem_.censored.quantile(place, (1 + level) / 2);
  });
  return result;
}

std::vector<double> EncodedModel::draw(const Cells& cells, std::uint64_t seed) const {
  std::vector<double> drawn = inner_->draw(inward(cells), seed);
  if (drawn.empty()) return drawn;
  drawn = problem_.encoder.decode(cells, std::move(drawn));
  if (std::ranges::any_of(drawn, [](double value) { return std::isnan(value); })) {
    const auto values = predict(cells);
    for (std::size_t k = 0; k < drawn.size(); ++k)
      drawn[k] = std::isnan(drawn[k]) ? values[k] : drawn[k];
  }
  Random random(seed, 5);
  for_each_censored(cells, [&](std::size_t k, std::size_t place) {
    drawn[k] = problem_.censored.quantile(place, random.uniform());
  });
  return drawn;
}

void EncodedModel::keep_out_wild(PosedProblem& problem) const {
  if (!means_.valid()) return;
  const std::vector<std::size_t> places = means_.get().far_out(problem.data);
  if (places.empty()) return;
  problem.warnings.push_back(fmt::format(
      "{} far beyond the fitted ones, such as {:g}, inform{} nothing; if it means missing, give "
      "--missing",
      counted(places.size(), "value"), problem.data.values()[places[0]],
      places.size() == 1 ? "s" : ""));
  problem.data = without(problem.data, places);
}

std::unique_ptr<Posterior> EncodedModel::condition(const Observations& given,
                                                   const FitContext& outer) const {
  const Encoder& encoder = problem_.encoder;
  if (given.order() != shape().size() ||
      (encoder.has_axis() && given.shape().back() != shape().back())) {
    throw InputError("the new data does not have the model's axes and columns");
  }
  Schema schema{.censored = given.schema().censored, .fates = given.schema().fates};
  if (encoder.has_axis()) schema.axis = given.order() - 1;
  for (const Encoder::Entry& entry : encoder.entries())
    schema.variables.emplace_back(entry.variable).kind = entry.domain.kind;
  PosedProblem problem = pose_like(given.to(Storage::dense).with_schema(std::move(schema)), encoder,
                                   problem_.layout, problem_.data);
  keep_out_wild(problem);
  FitContext context = outer;
  context.unwanted = problem.unwanted;
  std::shared_ptr<const Posterior> posterior = fitted().condition(problem.data, context);
  const auto* settled = dynamic_cast<const SettledModel*>(posterior.get());
  if (settled != nullptr && !settled->drifted().empty())
    problem.warnings.push_back(drift_warning(problem, settled->drifted()));
  return std::make_unique<EncodedModel>(given.shape(), std::move(problem), std::move(posterior));
}

HeldOut EncodedModel::decoded(const HeldOut& channels) const {
  if (channels.truth.empty()) return {};
  const Encoder& encoder = problem_.encoder;
  const Cells cells = encoder.cells_of(problem_.layout.outward(channels.cells));
  return {cells, encoder.decode(cells, channels.truth), encoder.decode(cells, channels.predicted),
          encoder.decode_spreads(cells, channels.predicted, channels.spreads),
          encoder.decode(cells, channels.baseline)};
}

Factors EncodedModel::factors() const {
  const Factors inner = fitted().factors();
  Factors outer = inner;
  outer.biases.resize(shape().size());
  outer.factors.resize(shape().size());
  // A variable has the row of its first channel, and an index that the fit did not have zeros.
  for (std::size_t n = 0; n < shape().size(); ++n) {
    const auto kept = problem_.layout.indices(n);
    const bool variables = problem_.encoder.has_axis() && n + 1 == shape().size();
    outer.biases[n].assign(shape()[n], 0);
    outer.factors[n].assign(shape()[n] * inner.rank, 0);
    for (std::size_t i = 0; i < shape()[n]; ++i) {
      if (variables && problem_.encoder.entries()[i].width == 0) continue;
      const std::size_t channel = variables ? problem_.encoder.entries()[i].first : i;
      const auto found = std::ranges::lower_bound(kept, channel);
      if (found == kept.end() || *found != channel) continue;
      const auto row = static_cast<std::size_t>(found - kept.begin());
      outer.biases[n][i] = inner.biases[n][row];
      std::copy_n(inner.factors[n].data() + row * inner.rank, inner.rank,
                  outer.factors[n].data() + i * inner.rank);
    }
  }
  return outer;
}

}  // namespace tenfill
