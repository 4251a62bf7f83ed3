#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/moments.hpp"
#include "kernels/axis_product.hpp"
#include "methods/common/grid_model.hpp"
#include "report/views.hpp"
#include "run/axes.hpp"

namespace tenfill::report {
namespace {

Observations shown_data(const Observations& data) {
  const std::size_t cells = cell_count(data.shape());
  const bool crowded = cells <= 20'000'000 && cells <= 10 * data.count();
  return crowded ? data.to(Storage::dense) : data;
}

/// Time, or else the longest axis along which neighbours are alike.
std::optional<std::size_t> series_axis(const Observations& data) {
  if (data.storage() == Storage::list) return {};
  std::optional<std::size_t> best = time_axis(data.axes());
  if (best || data.order() == 1) return best.value_or(0);
  for (std::size_t n = 0; n < data.order(); ++n) {
    const Axis& axis = data.axes()[n];
    if (axis.size < 12 || (best && axis.size <= data.shape()[*best])) continue;
    if (axis.ordered ? *axis.ordered : likeness_along(data, n).smooth) best = n;
  }
  return best;
}

Roles roles_of(const Observations& data, const std::optional<Picture>& picture) {
  if (picture) {
    return {picture->row_axis, picture->column_axis, picture->channel_axis, {}, picture->row_axis};
  }
  const Shape& shape = data.shape();
  const auto steps = series_axis(data);
  std::vector<std::size_t> longest(shape.size());
  std::iota(longest.begin(), longest.end(), 0);
  std::ranges::stable_sort(longest, std::greater(), [&](std::size_t n) { return shape[n]; });
  if (shape.size() == 1) return {.steps = steps};

  // Rows against time where that is one of the two longest axes; a map's own two axes otherwise.
  Roles roles{.rows = std::min(longest[0], longest[1]),
              .columns = std::max(longest[0], longest[1]),
              .steps = steps};
  if (steps == roles.rows) {
    roles.rows = roles.columns;
    roles.columns = *steps;
  }
  const auto variables = variable_axis(data);
  roles.sensors = variables && variables != steps ? *variables : *roles.rows;
  return roles;
}

std::vector<Index> first_indices(std::size_t count, std::size_t from = 0) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), static_cast<Index>(from));
  return indices;
}

Shape lengths_of(const Sample& sample) {
  Shape lengths;
  for (const std::size_t n : sample.axes) lengths.push_back(sample.picks[n].size());
  return lengths;
}

Cells cells_of(const Sample& sample) {
  const Shape lengths = lengths_of(sample);
  const Shape steps = strides(lengths);
  Cells::Columns columns(lengths.size(), std::vector<Index>(cell_count(lengths)));
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    const std::size_t n = sample.axes[k];
    for (std::size_t at = 0; at < columns[n].size(); ++at) {
      columns[n][at] = sample.picks[n][at / steps[k] % lengths[k]];
    }
  }
  return Cells(std::move(columns));
}

std::vector<double> listed_values(const Observations& list, const Sample& sample) {
  const Shape lengths = lengths_of(sample);
  std::vector<double> values(cell_count(lengths), kNaN);
  for (std::size_t k = 0; k < list.count(); ++k) {
    std::size_t at = 0;
    const bool picked = std::ranges::all_of(sample.axes, [&](std::size_t n) {
      const auto& picks = sample.picks[n];
      const auto place = std::ranges::lower_bound(picks, list.cells().axis(n)[k]);
      at = at * picks.size() + static_cast<std::size_t>(place - picks.begin());
      return place != picks.end() && *place == list.cells().axis(n)[k];
    });
    if (picked) values[at] = list.values()[k];
  }
  return values;
}

bool has_intervals(const Model& model, const Cells& cells) {
  try {
    return !model.intervals(cells.pick(std::vector<std::size_t>{0}), kUsualLevel).lower.empty();
  } catch (const InputError&) {
    return false;
  }
}

/// Where the run of `count` steps with the most gaps starts.
std::size_t gappiest_start(const Observations& grid, std::size_t axis, std::size_t count) {
  const std::size_t length = grid.shape()[axis];
  if (count >= length) return 0;
  const std::size_t inner = strides(grid.shape())[axis];
  std::vector<std::size_t> gaps(length + 1, 0);
  for (std::size_t at = 0; at < grid.values().size(); ++at) {
    if (std::isnan(grid.values()[at])) ++gaps[at / inner % length + 1];
  }
  std::partial_sum(gaps.begin(), gaps.end(), gaps.begin());
  std::size_t best = 0;
  for (std::size_t start = 0; start + count <= length; ++start) {
    if (gaps[start + count] - gaps[start] > gaps[best + count] - gaps[best]) best = start;
  }
  return best;
}

}  // namespace

Sampler::Sampler(const FitReport& report)
    : report_(report), data_(shown_data(report.data)), roles_(roles_of(data_, report.picture)) {}

std::vector<Index> Sampler::pick(std::size_t axis, std::size_t count) const {
  const std::size_t length = data_.shape()[axis];
  if (count >= length) return first_indices(length);
  std::vector<Index> picks;
  if (data_.storage() == Storage::dense) {
    for (std::size_t k = 0; k < count; ++k)
      picks.push_back(static_cast<Index>((2 * k + 1) * length / (2 * count)));
    return picks;
  }
  const auto counts = index_counts(data_, axis);
  for (const auto& [index, seen] : counts) picks.push_back(index);
  std::ranges::stable_sort(picks, std::greater(), [&](Index index) { return counts.at(index); });
  picks.resize(std::min(count, picks.size()));
  std::ranges::sort(picks);
  return picks;
}

void Sampler::pick_the_rest(Picks& picks, std::size_t cells) const {
  std::vector<std::size_t> open;
  for (std::size_t n = 0; n < picks.size(); ++n) {
    picks[n].empty() ? open.push_back(n) : void(cells /= picks[n].size());
  }
  std::ranges::sort(open, {}, [&](std::size_t n) { return data_.shape()[n]; });
  for (std::size_t k = 0; k < open.size(); ++k) {
    const double fair =
        std::pow(static_cast<double>(cells), 1.0 / static_cast<double>(open.size() - k));
    picks[open[k]] = pick(open[k], std::clamp<std::size_t>(static_cast<std::size_t>(fair), 1, 400));
    cells /= picks[open[k]].size();
  }
}

void Sampler::predict_gaps(Sample& sample, const Cells& cells, bool with_band) const {
  const bool whole = !report_.filled.empty();
  if (report_.model == nullptr || (whole && !with_band)) return;
  std::vector<std::size_t> gaps;
  for (std::size_t at = 0; at < sample.before.size(); ++at) {
    if (std::isnan(sample.before[at]) && !(whole && std::isnan(sample.after[at])))
      gaps.push_back(at);
  }
  FillRules rules{.bounds = report_.rules.bounds};
  if (with_band && has_intervals(*report_.model, cells))
    rules.level = report_.rules.level.value_or(kUsualLevel);
  const Completion fills = predict(*report_.model, data_.axes(), cells.pick(gaps), rules);
  if (!fills.lower.empty()) sample.lower = sample.upper = sample.after;
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    if (!whole) sample.after[gaps[k]] = fills.filled[k];
    if (fills.lower.empty()) continue;
    sample.lower[gaps[k]] = fills.lower[k];
    sample.upper[gaps[k]] = fills.upper[k];
  }
}

Sample Sampler::read(Picks picks, const std::vector<std::size_t>& first,
                     const std::vector<std::size_t>& last, bool with_band) const {
  Sample sample{.axes = first, .picks = std::move(picks)};
  for (std::size_t n = 0; n < data_.order(); ++n) {
    if (std::ranges::count(first, n) + std::ranges::count(last, n) == 0) sample.axes.push_back(n);
  }
  sample.axes.insert(sample.axes.end(), last.begin(), last.end());
  const Cells cells = cells_of(sample);
  const auto gathered = [&](const Values& grid) { return read_grid(data_.shape(), grid, cells); };
  sample.before =
      data_.storage() == Storage::dense ? gathered(data_.values()) : listed_values(data_, sample);
  sample.after = report_.filled.empty() ? sample.before : gathered(report_.filled);
  predict_gaps(sample, cells, with_band);
  return sample;
}

Sample Sampler::pictures() const {
  const bool dense = data_.storage() == Storage::dense;
  const Shape& shape = data_.shape();
  Picks picks(shape.size());
  std::vector<std::size_t> last;
  // An image keeps its proportions.
  const std::size_t rows = roles_.rows ? shape[*roles_.rows] : 1;
  const std::size_t columns = shape[roles_.columns];
  const std::size_t longer = std::max(rows, columns);
  const auto most = [&](std::size_t length, std::size_t limit) {
    return report_.picture ? std::max<std::size_t>(length * 560 / longer, 1) : dense ? limit : 100;
  };
  if (roles_.rows) {
    last.push_back(*roles_.rows);
    picks[last.back()] = pick(last.back(), most(rows, 300));
  }
  last.push_back(roles_.columns);
  picks[last.back()] = pick(last.back(), most(columns, 600));
  if (roles_.channels) {
    last.push_back(*roles_.channels);
    picks[last.back()] = first_indices(std::min<std::size_t>(shape[last.back()], 3));
  }
  pick_the_rest(picks, report_.filled.empty() && !dense ? 100'000 : 1'000'000);
  Sample sample = read(std::move(picks), {}, last, false);
  if (scales_variables()) scale_by_variable(sample, *variable_axis(data_));
  return sample;
}

Sample Sampler::series() const {
  const std::size_t steps = *roles_.steps;
  Picks picks(data_.order());
  std::vector<std::size_t> first;
  if (roles_.sensors != steps) {
    first.push_back(roles_.sensors);
    picks[roles_.sensors] = pick(roles_.sensors, 100);
  }
  constexpr std::size_t kCells = 120'000;
  const std::size_t room = first.empty() ? kCells : kCells / picks[roles_.sensors].size();
  const std::size_t count = std::min({data_.shape()[steps], room, std::size_t{4000}});
  picks[steps] = first_indices(count, gappiest_start(data_, steps, count));
  pick_the_rest(picks, kCells);
  return read(std::move(picks), first, {steps}, true);
}

std::vector<std::vector<double>> Sampler::spectra() const {
  Picks picks(data_.order());
  pick_the_rest(picks, data_.storage() == Storage::dense ? 1'000'000 : 40'000);
  Sample sample = read(std::move(picks), {}, {}, false);
  if (scales_variables()) scale_by_variable(sample, *variable_axis(data_));
  const Moments stats = moments(Values(std::span<const double>(sample.after)));
  if (data_.order() == 1 || !(stats.rms > 0)) return {};
  for (double& value : sample.after) value = (std::isnan(value) ? stats.mean : value) / stats.rms;

  const Shape lengths = lengths_of(sample);
  std::vector<std::vector<double>> spectra;
  for (std::size_t n = 0; n < lengths.size(); ++n) {
    std::vector<double> gram(lengths[n] * lengths[n]);
    std::vector<double> values(lengths[n]);
    axis_gram(lengths, n, sample.after.data(), {gram.data(), lengths[n], lengths[n]});
    symmetric_eigen<double>({gram.data(), lengths[n], lengths[n]}, values);
    values.resize(std::min({values.size(), sample.after.size() / lengths[n], std::size_t{100}}));
    // A Gram matrix cannot resolve more.
    for (std::size_t k = values.size(); k-- > 0;)
      values[k] = std::sqrt(std::max(values[k] / values[0], 1e-14));
    spectra.push_back(std::move(values));
  }
  return spectra;
}

}  // namespace tenfill::report
