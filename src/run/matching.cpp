#include "run/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/wording.hpp"
#include "run/encoded_model.hpp"

namespace tenfill {
namespace {

/// The place in `known` of each of `names`, or kUnseen.
std::vector<Index> places_in(const std::vector<std::string>& known,
                             const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, Index> places;
  for (Index i = 0; i < known.size(); ++i) places.emplace(known[i], i);
  std::vector<Index> found;
  for (const std::string& name : names) {
    const auto place = places.find(name);
    found.push_back(place == places.end() ? kUnseen : place->second);
  }
  return found;
}

void replace_at(std::span<const std::size_t> places, const std::vector<double>& own,
                std::vector<double>& all) {
  for (std::size_t k = 0; k < own.size() && !all.empty(); ++k) all[places[k]] = own[k];
}

bool reads_as_number(const std::string& label) {
  double number = 0;
  const auto [end, error] = std::from_chars(label.data(), label.data() + label.size(), number);
  return error == std::errc() && end == label.data() + label.size() && std::isfinite(number);
}

std::vector<std::string> names_of(const std::vector<Variable>& variables) {
  std::vector<std::string> names;
  for (const Variable& variable : variables) names.push_back(variable.name);
  return names;
}

/// Gives new steps the fitted step's length. Where a few rows lie whole steps apart, and so only
/// seem to have a longer step, the result has the index of each; else it is empty. Without a clock
/// on both sides, the methods find the phase from the values.
std::vector<Index> match_clock(const Axis& fitted, Axis& own) {
  constexpr std::size_t kFewRows = 10;
  constexpr double kLongestSpan = 1e5;
  constexpr double kSlack = 0.02;
  if (!fitted.clock) own.clock.reset();
  if (!own.clock) return {};
  const double step = std::exchange(own.clock->step, fitted.clock->step);
  const double ratio = step / fitted.clock->step;
  if (own.size == 1 || std::abs(ratio - 1) <= kSlack) return {};
  std::vector<double> places(own.size);
  for (std::size_t i = 0; i < own.size; ++i)
    places[i] = ratio * (own.coordinates.empty() ? static_cast<double>(i) : own.coordinates[i]);
  if (!fitted.coordinates.empty()) {
    own.coordinates = std::move(places);
    return {};
  }
  const auto is_whole = [](double place) { return std::abs(std::remainder(place, 1)) <= kSlack; };
  if (own.size > kFewRows || places.back() > kLongestSpan ||
      !std::ranges::all_of(places, is_whole)) {
    throw InputError(
        fmt::format("the new data has a step of {:g} s, and the model was fitted to one of {:g} s",
                    step, fitted.clock->step));
  }
  std::vector<Index> indices;
  for (const double place : places) indices.push_back(static_cast<Index>(std::lround(place)));
  own = {.size = indices.back() + std::size_t{1},
         .name = own.name,
         .time = own.time,
         .clock = own.clock};
  return indices;
}

}  // namespace

MatchedPosterior::MatchedPosterior(const Model& model, const std::vector<Axis>& axes,
                                   const Observations& data, const FitContext& context)
    : Posterior(data.shape()), summary(model.summary), indices_(data.order()) {
  if (data.schema().axis && data.order() == 2 && axes.size() == 3 && !axes[1].name.empty()) {
    throw InputError(fmt::format(
        "the model was fitted to a series for each '{0}', so each new row needs its '{0}' and its "
        "'{1}', and no two rows may share both",
        axes[1].name, axes[0].name));
  }
  if (data.order() != axes.size()) {
    throw InputError(fmt::format("the new data has {} axes, and the model was fitted to {} ({})",
                                 data.order(), axes.size(), shape_text(shape_of(axes))));
  }
  summary.notes.clear();
  summary.warnings.clear();
  const auto* encoded = dynamic_cast<const EncodedModel*>(&model);
  const std::size_t leading = encoded != nullptr ? encoded->leading_axis() : 0;
  const std::vector<Variable> variables = variables_of(model);
  const bool by_name = encoded != nullptr && encoded->encoder().has_axis() && data.schema().axis;
  // The rows of a grid are new ones, unless a list's model knows them by name.
  const bool gridded =
      encoded != nullptr || (data.storage() == Storage::dense &&
                             (axes[0].labels.empty() || data.axes()[0].labels.empty()));
  std::vector<Axis> matched = data.axes();
  for (std::size_t n = 0; n < matched.size(); ++n) {
    if (by_name && n + 1 == matched.size()) {
      match_variables(variables, data);
      matched[n] = axes[n];
    } else if (n != leading) {
      match_axis(n, axes[n], matched[n], encoded != nullptr && encoded->takes_any_length(n));
    } else if (gridded) {
      indices_[n] = match_clock(axes[n], matched[n]);
    } else {
      // New ids come after the fitted ones.
      indices_[n] = axes[n].labels.empty() || matched[n].labels.empty()
                        ? std::vector(matched[n].size, kUnseen)
                        : places_in(axes[n].labels, matched[n].labels);
      matched[n] = {.size = axes[n].size, .name = axes[n].name, .ordered = axes[n].ordered};
      for (Index& i : indices_[n]) i = i == kUnseen ? static_cast<Index>(matched[n].size++) : i;
    }
  }
  if (!by_name && summary.columns.size() != variable_count(data)) summary.columns.clear();
  inner_ = model.condition(aligned(data, std::move(matched), gridded), context);
  if (const auto* own = dynamic_cast<const Model*>(inner_.get())) {
    summary.warnings.insert(summary.warnings.end(), own->summary.warnings.begin(),
                            own->summary.warnings.end());
    summary.notes.insert(summary.notes.end(), own->summary.notes.begin(), own->summary.notes.end());
  }
  if (encoded != nullptr) strangers_ = Strangers(*encoded, data, indices_, context);
  if (strangers_.search() != nullptr) {
    summary.notes.emplace_back(
        "The series that the model knows nothing of are filled by a search of the new data alone.");
  }
}

template <class Ask>
std::vector<double> MatchedPosterior::with_strangers(const Cells& cells,
                                                     std::vector<double> answers, Ask ask) const {
  const auto places = strangers_.searched(cells);
  if (!places.empty()) replace_at(places, ask(cells.pick(places)), answers);
  return answers;
}

void MatchedPosterior::match_axis(std::size_t n, const Axis& fitted, Axis& own, bool any_length) {
  if (fitted.labels.empty() || own.labels.empty()) {
    if (own.size == fitted.size) own = fitted;
    if (own.size == fitted.size || any_length) return;
    throw InputError(
        fmt::format("the new data has {} along {}, and the model was fitted to {}", own.size,
                    fitted.name.empty() ? fmt::format("axis {}", n) : fitted.name, fitted.size));
  }
  indices_[n] = places_in(fitted.labels, own.labels);
  const auto unseen = static_cast<std::size_t>(std::ranges::count(indices_[n], kUnseen));
  if (unseen == own.size && !fitted.time) {
    throw InputError(fmt::format(
        "the model has none of the new data's ids of {}, such as '{}'; fill it without the model",
        axis_name({fitted}, 0), own.labels[0]));
  }
  if (unseen > 0) {
    summary.notes.push_back(fmt::format("The model does not have {} of {}.", counted(unseen, "id"),
                                        axis_name({fitted}, 0)));
  }
  own = fitted;
}

void MatchedPosterior::match_variables(const std::vector<Variable>& fitted,
                                       const Observations& data) {
  const auto& own = data.schema().variables;
  std::vector<Index>& places = indices_.back() = places_in(names_of(fitted), names_of(own));
  if (names_of(fitted) == names_of(own)) {
    for (Index v = 0; v < places.size(); ++v) places[v] = v;
  }
  if (std::ranges::count(places, kUnseen) == std::ssize(places)) {
    throw InputError(fmt::format("the new data has none of the model's columns, which are {}",
                                 first_few(names_of(fitted), 12)));
  }
  codes_.resize(own.size());
  own_codes_.resize(own.size());
  std::vector<ColumnSummary> columns;
  std::vector<std::string> extra;
  for (std::size_t v = 0; v < own.size(); ++v) {
    const bool known = places[v] != kUnseen;
    columns.push_back(known && places[v] < summary.columns.size()
                          ? summary.columns[places[v]]
                          : ColumnSummary{own[v].name, own[v].kind.value_or(Kind::number)});
    columns.back().filled = columns.back().left_missing = 0;
    known ? match_levels(v, fitted[places[v]], data) : extra.push_back(own[v].name);
  }
  summary.columns = std::move(columns);
  std::vector<std::string> lacking;
  for (Index v = 0; v < fitted.size(); ++v) {
    if (std::ranges::count(places, v) == 0) lacking.push_back(fitted[v].name);
  }
  if (!extra.empty())
    summary.warnings.push_back("the model does not have, and leaves as they are, the columns " +
                               first_few(extra));
  if (!lacking.empty())
    summary.notes.push_back(
        fmt::format("Taken as all gaps, since the new data lacks them: {}.", first_few(lacking)));
}

void MatchedPosterior::match_levels(std::size_t v, const Variable& fitted,
                                    const Observations& data) {
  const Variable& own = data.schema().variables[v];
  if (fitted.levels.empty() && own.levels.empty()) return;
  std::vector<std::size_t> counts(own.levels.size(), 0);
  bool observed = false;
  for (std::size_t at = v; at < data.values().size(); at += codes_.size()) {
    const double code = data.values()[at];
    observed |= !std::isnan(code);
    if (code >= 0 && code < static_cast<double>(counts.size()))
      ++counts[static_cast<std::size_t>(code)];
  }
  // A reader that is told of the model's labels takes numbers for labels too.
  bool numbers = std::ranges::none_of(fitted.levels, reads_as_number);
  for (std::size_t code = 0; code < counts.size(); ++code)
    numbers &= counts[code] == 0 || reads_as_number(own.levels[code]);
  if (observed && fitted.levels.empty()) {
    throw InputError(fmt::format(
        "the column '{}' holds labels such as '{}', and the model was fitted to numbers", own.name,
        own.levels[0]));
  }
  if (observed && (own.levels.empty() || (numbers && fitted.kind != Kind::id))) {
    throw InputError(fmt::format(
        "the column '{}' holds numbers, and the model was fitted to labels such as '{}'", own.name,
        fitted.levels[0]));
  }
  own_codes_[v].assign(fitted.levels.size(), kNaN);
  std::vector<std::string> unseen;
  for (const Index place : places_in(fitted.levels, own.levels)) {
    const std::size_t code = codes_[v].size();
    // A new id is a new group; a new label tells nothing.
    codes_[v].push_back(place != kUnseen          ? place
                        : fitted.kind == Kind::id ? static_cast<double>(fitted.levels.size() + code)
                                                  : kNaN);
    if (place != kUnseen) own_codes_[v][place] = static_cast<double>(code);
    if (!std::isnan(codes_[v].back()) || counts[code] == 0) continue;
    unseen.push_back("'" + own.levels[code] + "'");
    summary.unseen += counts[code];
  }
  if (!unseen.empty())
    summary.warnings.push_back(
        fmt::format("in '{}', the model has not seen {}, which inform{} nothing", own.name,
                    first_few(unseen), unseen.size() == 1 ? "s" : ""));
}

Observations MatchedPosterior::aligned(const Observations& data, std::vector<Axis> axes,
                                       bool dense) {
  const auto stays = [](const auto& places) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i] != static_cast<double>(i)) return false;
    }
    return true;
  };
  if (dense && data.storage() == Storage::dense && shape_of(axes) == data.shape() &&
      std::ranges::all_of(indices_, stays) && std::ranges::all_of(codes_, stays)) {
    return data.with_schema({.censored = data.schema().censored}).with_axes(std::move(axes));
  }
  const Observations listed = data.to(Storage::list);
  const Cells cells = inward(listed.cells());
  const Shape shape = shape_of(axes);
  const auto offsets = cells.offsets(shape);
  std::vector<std::size_t> places;
  std::vector<double> values;
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    double value = listed.values()[k];
    const std::size_t v = listed.cells().axis(data.order() - 1)[k];
    if (!codes_.empty() && !codes_[v].empty())
      value = codes_[v].at(static_cast<std::size_t>(value));
    if (offsets[k] == SIZE_MAX || std::isnan(value)) continue;
    places.push_back(k);
    values.push_back(value);
  }
  Observations result = Observations::list(std::move(axes), cells.pick(places), std::move(values));
  if (!dense) return result;
  Schema schema;
  for (Censored cell : data.schema().censored) {
    cell.offset = inward(Cells::at_offsets(data.shape(), {&cell.offset, 1})).offsets(shape)[0];
    if (cell.offset != SIZE_MAX) schema.censored.push_back(cell);
  }
  std::ranges::sort(schema.censored, {}, &Censored::offset);
  return result.to(Storage::dense).with_schema(std::move(schema));
}

Cells MatchedPosterior::inward(const Cells& cells) const {
  Cells::Columns columns;
  for (std::size_t n = 0; n < cells.order(); ++n) {
    auto& column = columns.emplace_back(cells.axis(n).begin(), cells.axis(n).end());
    if (indices_[n].empty()) continue;
    for (Index& i : column) i = i < indices_[n].size() ? indices_[n][i] : kUnseen;
  }
  return Cells(std::move(columns));
}

std::vector<double> MatchedPosterior::in_own_codes(const Cells& cells,
                                                   std::vector<double> values) const {
  for (std::size_t k = 0; !codes_.empty() && k < values.size(); ++k) {
    const Index v = cells.axis(cells.order() - 1)[k];
    if (v >= codes_.size() || indices_.back()[v] == kUnseen) {
      values[k] = kNaN;
    } else if (!own_codes_[v].empty()) {
      values[k] = values[k] >= 0 && values[k] < static_cast<double>(own_codes_[v].size())
                      ? own_codes_[v][static_cast<std::size_t>(values[k])]
                      : kNaN;
    }
  }
  return values;
}

std::vector<double> MatchedPosterior::predict(const Cells& cells) const {
  return with_strangers(cells, in_own_codes(cells, inner_->predict(inward(cells))),
                        [&](const Cells& own) { return strangers_.search()->predict(own); });
}

std::vector<double> MatchedPosterior::spread(const Cells& cells) const {
  return with_strangers(cells, inner_->spread(inward(cells)),
                        [&](const Cells& own) { return strangers_.search()->spread(own); });
}

Intervals MatchedPosterior::intervals(const Cells& cells, double level) const {
  Intervals band = inner_->intervals(inward(cells), level);
  const auto places = strangers_.searched(cells);
  const Intervals own =
      places.empty() ? Intervals() : strangers_.search()->intervals(cells.pick(places), level);
  for (const auto end : {&Intervals::lower, &Intervals::upper}) {
    band.*end = in_own_codes(cells, std::move(band.*end));
    replace_at(places, own.*end, band.*end);
  }
  return band;
}

std::vector<double> MatchedPosterior::draw(const Cells& cells, std::uint64_t seed) const {
  return with_strangers(cells, in_own_codes(cells, inner_->draw(inward(cells), seed)),
                        [&](const Cells& own) { return strangers_.search()->draw(own, seed); });
}

std::vector<Variable> known_columns(const Model& model, const std::vector<Axis>& axes) {
  std::vector<Variable> known = variables_of(model);
  if (!known.empty() && axes.size() == 3 && axes[0].time && !axes[1].labels.empty())
    known.push_back({axes[1].name, Kind::id});
  return known;
}

std::vector<Variable> variables_of(const Model& model) {
  std::vector<Variable> variables;
  const auto* encoded = dynamic_cast<const EncodedModel*>(&model);
  if (encoded == nullptr) return variables;
  for (const Encoder::Entry& entry : encoded->encoder().entries())
    variables.emplace_back(entry.variable).kind = entry.domain.kind;
  return variables;
}

}  // namespace tenfill
