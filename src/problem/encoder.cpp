#include "problem/encoder.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "core/memory.hpp"
#include "core/state.hpp"
#include "problem/totals.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kMostLevelChannels = 48;
/// Where the labels with channels are this share of the cells, the rest are not worth a group.
constexpr double kNearlyAll = 0.9;
constexpr double kTurn = 2 * std::numbers::pi;

std::vector<double> common_codes(std::vector<double> codes, const Tally& tally) {
  if (codes.size() <= kMostLevelChannels) return codes;
  std::ranges::stable_sort(codes, std::greater(),
                           [&](double code) { return tally.share_of(code); });
  codes.resize(kMostLevelChannels - 1);
  std::ranges::sort(codes);
  return codes;
}

std::size_t channel_count(const Encoder::Entry& entry) {
  const Kind kind = entry.domain.kind;
  const auto& codes = entry.domain.codes;
  if (kind == Kind::id || kind == Kind::text) return 0;
  if (kind == Kind::circular) return 2;
  if (kind != Kind::category || codes.size() <= 2) return 1;
  return entry.common.size() + (entry.common.size() < codes.size() ? 1 : 0);
}

template <class T>
void encode_cell(const Encoder::Entry& entry, T value, T* channels) {
  if (entry.width == 1 || std::isnan(value)) {
    std::fill_n(channels, entry.width, value);
  } else if (entry.domain.kind == Kind::circular) {
    const double angle = kTurn * value / (entry.domain.most - entry.domain.least);
    channels[0] = static_cast<T>(std::sin(angle));
    channels[1] = static_cast<T>(std::cos(angle));
  } else if (entry.width > 0) {
    const auto found = std::ranges::lower_bound(entry.common, value);
    const bool common = found != entry.common.end() && *found == value;
    const bool rest = entry.width > entry.common.size();
    std::fill_n(channels, entry.width, common || rest ? 0 : std::numeric_limits<T>::quiet_NaN());
    if (common || rest) channels[common ? found - entry.common.begin() : entry.width - 1] = 1;
  }
}

double decode_cell(const Encoder::Entry& entry, const double* channels) {
  const Domain& domain = entry.domain;
  if (entry.width == 0) return kNaN;
  if (entry.width == 1) return domain.nearest(channels[0]);
  if (std::isnan(channels[0])) return kNaN;
  if (domain.kind == Kind::circular) {
    return domain.nearest(std::atan2(channels[0], channels[1]) / kTurn *
                          (domain.most - domain.least));
  }
  const auto level =
      static_cast<std::size_t>(std::max_element(channels, channels + entry.width) - channels);
  return level < entry.common.size() ? entry.common[level] : kNaN;
}

}  // namespace

Encoder::Encoder(const Observations& grid, std::vector<Domain> domains,
                 const std::vector<Tally>& tallies)
    : has_axis_(grid.schema().axis.has_value()) {
  for (std::size_t v = 0; v < domains.size(); ++v) {
    Entry& entry = entries_.emplace_back(Entry{grid.schema().variables[v], std::move(domains[v])});
    entry.groups = entry.domain.kind == Kind::id;
    if (entry.domain.kind != Kind::category) continue;
    entry.common = common_codes(entry.domain.codes, tallies[v]);
    double covered = 0;
    for (const double code : entry.common) covered += tallies[v].share_of(code);
    entry.groups = covered < kNearlyAll;
  }
  place_channels();
  if (channels_ == 0) throw InputError("nothing is observed: every column is an id or text");
}

void Encoder::place_channels() {
  channels_ = entries_.empty() ? 1 : 0;
  for (Entry& entry : entries_) {
    entry.first = channels_;
    channels_ += entry.width = channel_count(entry);
  }
}

bool Encoder::keeps_cells() const {
  return std::ranges::all_of(entries_, [](const Entry& entry) { return entry.width == 1; });
}

Shape Encoder::encoded_shape(Shape shape) const {
  if (adds_axis()) shape.push_back(0);
  if (adds_axis() || has_axis_) shape.back() = channels_;
  return shape;
}

std::vector<Variable> Encoder::channel_variables() const {
  std::vector<Variable> channels;
  for (const Entry& entry : entries_) {
    const Domain& domain = entry.domain;
    for (std::size_t part = 0; part < entry.width; ++part) {
      Variable channel{entry.variable.name, domain.kind, {},   entry.variable.driver,
                       domain.least,        domain.most, part, domain.restart};
      if (entry.width > 1) {
        channel.least = domain.kind == Kind::circular ? -1 : 0;
        channel.most = 1;
      } else if (domain.kind == Kind::category) {
        channel.kind = Kind::ordinal;
      }
      channels.push_back(std::move(channel));
    }
  }
  return channels;
}

std::vector<Covariate> Encoder::groups(const Observations& grid) const {
  std::vector<Covariate> covariates;
  for (std::size_t v = 0; v < entries_.size() && grid.order() == 2 && has_axis_; ++v) {
    const Entry& entry = entries_[v];
    if (!entry.groups) continue;
    std::vector<double> labels(grid.shape()[0]);
    std::map<double, double> numbers;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      labels[row] = grid.values()[row * entries_.size() + v];
      if (!entry.variable.levels.empty() || std::isnan(labels[row])) continue;
      labels[row] = numbers.try_emplace(labels[row], numbers.size()).first->second;
    }
    covariates.push_back({entry.variable.name, Covariate::Role::label, std::move(labels)});
  }
  return covariates;
}

Observations Encoder::encode(const Observations& grid) const {
  if (entries_.empty()) return grid.with_schema({});
  Observations encoded = grid;
  if (!keeps_cells()) {
    std::vector<Axis> axes = grid.axes();
    for (Covariate& group : groups(grid)) axes[0].covariates.push_back(std::move(group));
    if (adds_axis()) axes.emplace_back();
    axes.back() = {.size = channels_, .name = axes.back().name};
    const std::size_t rows = grid.values().size() / entries_.size();
    require_memory(8.0 * static_cast<double>(rows * channels_),
                   "a channel for each level of each category");
    encoded = Observations::dense(
        std::move(axes), grid.values().visit([&]<class T>(std::span<const T> all) {
          Buffer<T> channels(rows * channels_);
          for (std::size_t row = 0, at = 0; row < rows; ++row) {
            for (const Entry& entry : entries_)
              encode_cell(entry, all[at++], channels.data() + row * channels_ + entry.first);
          }
          return Values(std::move(channels));
        }));
  }
  const bool axis = has_axis_ || adds_axis();
  return encoded.with_schema(
      {axis ? std::optional(encoded.order() - 1) : std::nullopt, channel_variables()});
}

std::vector<std::uint8_t> Encoder::encode(std::vector<std::uint8_t> marks) const {
  if (keeps_cells()) return marks;
  std::vector<std::uint8_t> channels;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    channels.insert(channels.end(), entries_[at % entries_.size()].width, marks[at]);
  }
  return channels;
}

Cells Encoder::channels_of(const Cells& cells) const {
  if (keeps_cells()) return cells;
  const std::size_t leading = cells.order() - (has_axis_ ? 1 : 0);
  Cells::Columns columns(leading + 1);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::size_t v = variable_of(cells, k);
    for (std::size_t part = 0; part < width_of(v); ++part) {
      for (std::size_t n = 0; n < leading; ++n) columns[n].push_back(cells.axis(n)[k]);
      columns[leading].push_back(v < entries_.size() ? static_cast<Index>(entries_[v].first + part)
                                                     : kUnseen);
    }
  }
  return Cells(std::move(columns));
}

Cells Encoder::cells_of(const Cells& channels) const {
  if (keeps_cells() || channels.order() == 0) return channels;
  std::vector<Index> owners;
  for (Index v = 0; v < entries_.size(); ++v) owners.insert(owners.end(), entries_[v].width, v);
  const std::size_t leading = channels.order() - 1;
  Cells::Columns columns(leading + (has_axis_ ? 1 : 0));
  for (std::size_t k = 0; k < channels.size();) {
    const Index v = owners[channels.axis(leading)[k]];
    for (std::size_t n = 0; n < leading; ++n) columns[n].push_back(channels.axis(n)[k]);
    if (has_axis_) columns[leading].push_back(v);
    k += entries_[v].width;
  }
  return Cells(std::move(columns));
}

std::vector<double> Encoder::decode(const Cells& cells, std::vector<double> channels) const {
  if (entries_.empty()) return channels;
  std::vector<double> values(cells.size());
  for (std::size_t k = 0, at = 0; k < values.size(); ++k) {
    const std::size_t v = variable_of(cells, k);
    values[k] = v < entries_.size() ? decode_cell(entries_[v], channels.data() + at) : channels[at];
    at += width_of(v);
  }
  return values;
}

std::vector<double> Encoder::decode_spreads(const Cells& cells, std::span<const double> channels,
                                            std::vector<double> spreads) const {
  if (keeps_cells() || spreads.empty()) return spreads;
  std::vector<double> decoded(cells.size(), 0);
  for (std::size_t k = 0, at = 0; k < decoded.size(); ++k) {
    const std::size_t v = variable_of(cells, k);
    if (width_of(v) == 1) decoded[k] = spreads[at];
    if (width_of(v) == 2) {
      // The sideways error over the length of the mean direction, and at most that of a guess.
      const double angle = std::hypot(spreads[at], spreads[at + 1]) /
                           std::max(std::hypot(channels[at], channels[at + 1]), 1e-9);
      decoded[k] = std::min(angle / kTurn, 1 / std::sqrt(12.0)) *
                   (entries_[v].domain.most - entries_[v].domain.least);
    }
    at += width_of(v);
  }
  return decoded;
}

std::vector<std::size_t> Encoder::widen(const std::vector<Tally>& tallies) {
  std::vector<std::size_t> widened;
  for (std::size_t v = 0; v < entries_.size(); ++v) {
    Domain& domain = entries_[v].domain;
    if (domain.kind != Kind::number || tallies[v].count == 0) continue;
    const bool lower = tallies[v].least() < domain.least;
    const bool higher = tallies[v].most() > domain.most;
    if (lower) domain.least = tallies[v].least() < 0 ? -HUGE_VAL : 0;
    if (higher) domain.most = HUGE_VAL;
    if (lower || higher) widened.push_back(v);
  }
  return widened;
}

ModelState Encoder::state() const {
  ModelState state{.kind = "encoder", .shape = {1}, .indices = {{"axis", {has_axis_ ? 1U : 0U}}}};
  for (const auto& [variable, domain, common, groups, first, width] : entries_) {
    state.parts.push_back({.kind = std::string(to_text(domain.kind)),
                           .shape = {1},
                           .arrays = {{"codes", domain.codes},
                                      {"common", common},
                                      {"limits", std::vector{domain.least, domain.most}}},
                           .indices = {{"name", stored_words({variable.name})},
                                       {"levels", stored_words(variable.levels)},
                                       {"driver", {variable.driver ? 1U : 0U}},
                                       {"groups", {groups ? 1U : 0U}}}});
    if (domain.kind != Kind::cumulative) continue;
    state.parts.back().arrays["restart"] = stored_restart(domain.restart);
    if (domain.whole) state.parts.back().indices["whole"] = {1};
  }
  return state;
}

Encoder::Encoder(const ModelState& state) : has_axis_(state.index("axis", 1)[0] != 0) {
  for (const ModelState& part : state.parts) {
    const Values& limits = part.array("limits", 2);
    entries_.push_back({{.name = word_in(part, "name"),
                         .levels = words_in(part, "levels"),
                         .driver = part.index("driver", 1)[0] != 0},
                        {kind_named(part.kind), part.array("codes").copy<double>(), limits[0],
                         limits[1], restart_in(part, "restart"), part.indices.contains("whole")},
                        part.array("common").copy<double>(),
                        part.index("groups", 1)[0] != 0});
  }
  place_channels();
}

}  // namespace tenfill
