#include "select/stack/validation.hpp"

#include <algorithm>
#include <cmath>

#include "select/metrics.hpp"

namespace tenfill {
namespace {

template <class T>
std::vector<T> picked(const std::vector<T>& all, const std::vector<std::size_t>& places) {
  std::vector<T> some;
  for (const std::size_t place : places) some.push_back(all[place]);
  return some;
}

/// Whether the squared errors are less than the baseline's by more than chance would make them.
bool beats_baseline(std::span<const float> values, std::span<const float> truth) {
  std::vector<double> gains;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    gains.push_back(static_cast<double>(values[k]) * (2 * truth[k] - values[k]));
  }
  const Moments gain = moments(std::move(gains));
  const double share = gain.mean / std::pow(moments(Values(truth)).rms, 2);
  const double doubt = gain.deviation / std::sqrt(static_cast<double>(gain.count));
  return share > 0.1 || (share > 0.002 && gain.mean > 2.5 * doubt);
}

}  // namespace

void HeldCells::add(const Split& split, const Evidence& more) {
  cells.resize(split.cells.order());
  for (std::size_t n = 0; n < cells.size(); ++n) {
    cells[n].insert(cells[n].end(), split.cells.axis(n).begin(), split.cells.axis(n).end());
  }
  truth.insert(truth.end(), split.truth.begin(), split.truth.end());
  gaps.insert(gaps.end(), split.gaps.begin(), split.gaps.end());
  evidence.append(more);
}

Validation validate(const HeldCells& held, const Units& units, Stack::Freedom freedom,
                    std::size_t first_judge) {
  const Cells cells(held.cells);
  const std::vector<float> truth = standard_values(held.truth, cells, units);
  Estimates fitted;
  Validation result{Stack(held.evidence, truth, held.gaps, kind_count(units), freedom, fitted)};
  result.finds_structure = beats_baseline(fitted.values, truth);

  const std::vector<double> scales =
      plain_spreads(std::vector<float>(truth.size(), 1), cells, units);
  std::vector<float> errors(truth.size());
  std::vector<double> values(truth.size());
  std::vector<std::size_t> judges;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    // No error is known to be smaller than float32 can show.
    errors[k] = std::max(std::abs(truth[k] - fitted.values[k]), 1e-7F);
    values[k] = units.plain(fitted.values[k], units.quantity(cells, k));
    if (held.gaps[k] >= first_judge) judges.push_back(k);
  }
  result.calibration = Calibration(errors, fitted.spreads, scales);
  if (freedom != Stack::Freedom::none) values = plain_values(fitted.values, cells, units);
  result.judged = {cells.pick(judges), picked(held.truth, judges), picked(values, judges)};
  result.spreads = moments(picked(plain_spreads(fitted.spreads, cells, units), judges));
  result.baseline =
      errors_of(plain_values(std::vector<float>(judges.size(), 0), result.judged.cells, units),
                result.judged.truth);
  return result;
}

void Validation::describe(Summary& summary, const std::optional<Moments>& gap_spreads) const {
  summary.held_out = judged;
  summary.baseline = baseline;
  Errors& expected = summary.expected.emplace(errors_of(judged.predicted, judged.truth));
  if (!gap_spreads || gap_spreads->count == 0 || spreads.mean == 0) return;
  expected.rmse *= gap_spreads->rms / spreads.rms;
  expected.mae = std::min(expected.mae * gap_spreads->mean / spreads.mean, expected.rmse);
}

}  // namespace tenfill
