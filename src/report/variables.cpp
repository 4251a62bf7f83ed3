// Variables differ in unit, so whatever shows several at once scales each by itself.
#include <algorithm>
#include <cmath>

#include "report/views.hpp"

namespace tenfill::report {

std::optional<std::size_t> variable_axis(const Observations& data) {
  return data.schema().variables.size() > 1 ? data.schema().axis : std::nullopt;
}

const Variable* variable_at(const Observations& data, std::size_t index) {
  const auto& variables = data.schema().variables;
  if (variables.size() == 1) index = 0;
  return index < variables.size() ? &variables[index] : nullptr;
}

std::pair<double, double> usual_range(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {0, 0};
  std::ranges::sort(values);
  const auto quantile = [&](double share) {
    return values[static_cast<std::size_t>(
        std::round(share * static_cast<double>(values.size() - 1)))];
  };
  const double tail = quantile(0.005) < quantile(0.995) ? 0.005 : 0;
  return {quantile(tail), quantile(1 - tail)};
}

void scale_by_variable(Sample& sample, std::size_t axis) {
  std::size_t step = 1;
  for (auto n = sample.axes.rbegin(); *n != axis; ++n) step *= sample.picks[*n].size();
  std::vector<std::vector<double>> values(sample.picks[axis].size());
  for (std::size_t at = 0; at < sample.after.size(); ++at)
    values[at / step % values.size()].push_back(sample.after[at]);
  std::vector<std::pair<double, double>> ranges(values.size());
  std::ranges::transform(values, ranges.begin(), usual_range);
  for (std::size_t at = 0; at < sample.after.size(); ++at) {
    const auto [least, most] = ranges[at / step % ranges.size()];
    double& value = sample.after[at];
    value = most > least ? (value - least) / (most - least) : 0 * value + 0.5;
  }
}

std::map<Index, std::vector<std::size_t>> held_out_by_variable(const Observations& data,
                                                               const HeldOut& held_out) {
  const auto axis = variable_axis(data);
  std::map<Index, std::vector<std::size_t>> groups;
  for (std::size_t k = 0; k < held_out.truth.size(); ++k)
    groups[axis ? held_out.cells.axis(*axis)[k] : 0].push_back(k);
  return groups;
}

HeldOut standardised(const Observations& data, const HeldOut& held_out) {
  HeldOut numbers;
  std::vector<std::size_t> kept;
  for (const auto& [index, cells] : held_out_by_variable(data, held_out)) {
    const Variable* variable = variable_at(data, index);
    if (variable != nullptr && !variable->levels.empty()) continue;
    const auto count = static_cast<double>(cells.size());
    double mean = 0;
    double deviation = 0;
    for (const std::size_t k : cells) mean += held_out.truth[k] / count;
    for (const std::size_t k : cells)
      deviation = std::hypot(deviation, (held_out.truth[k] - mean) / std::sqrt(count));
    if (deviation <= 1e-12 * std::abs(mean)) continue;
    for (const std::size_t k : cells) {
      kept.push_back(k);
      numbers.truth.push_back(held_out.truth[k] / deviation);
      numbers.predicted.push_back(held_out.predicted[k] / deviation);
    }
  }
  numbers.cells = held_out.cells.pick(kept);
  return numbers;
}

}  // namespace tenfill::report
