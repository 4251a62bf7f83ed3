#include "select/stack/validation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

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

/// The errors, with the two worst gaps counted as the third worst. One freak among the held-out
/// cells would otherwise set the figure for all the real gaps.
Errors typical_errors(const HeldOut& judged, const std::vector<std::size_t>& gaps) {
  constexpr std::size_t kFreaks = 2;
  constexpr std::size_t kLeastGaps = 100;
  Errors errors = errors_of(judged.predicted, judged.truth);
  std::map<std::size_t, double> by_gap;
  for (std::size_t k = 0; errors.rmse > 0 && k < gaps.size(); ++k) {
    by_gap[gaps[k]] += std::pow((judged.predicted[k] - judged.truth[k]) / errors.rmse, 2);
  }
  if (by_gap.size() < kLeastGaps) return errors;
  std::vector<double> squares;
  for (const auto& gap : by_gap) squares.push_back(gap.second);
  std::ranges::sort(squares, std::greater());
  std::fill_n(squares.begin(), kFreaks, squares[kFreaks]);
  errors.rmse *=
      std::sqrt(std::reduce(squares.begin(), squares.end()) / static_cast<double>(gaps.size()));
  errors.mae = std::min(errors.mae, errors.rmse);
  return errors;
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

std::vector<Addition> rank_fits(const HeldCells& held, const Units& units, std::size_t end_gap) {
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < held.gaps.size(); ++k) {
    if (held.gaps[k] < end_gap) places.push_back(k);
  }
  Features predictions;
  for (const auto& all : held.evidence.predictions) predictions.push_back(picked(all, places));
  const auto truth = picked(standard_values(held.truth, Cells(held.cells), units), places);
  const auto kinds = picked(held.evidence.clues.kinds, places);
  const auto gaps = picked(held.gaps, places);
  const BlendProblem problem{predictions, truth, kinds, kind_count(units), gaps};

  std::vector<float> sizes = fit_blend(problem).cross_fitted;
  for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] = std::abs(sizes[k] - truth[k]);
  const auto by_kind = mean_by_kind(sizes, kinds, problem.kind_count);
  for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] = static_cast<float>(by_kind[kinds[k]]);
  return order_by_gain(problem, sizes);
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
  result.typical = typical_errors(result.judged, picked(held.gaps, judges));
  result.spreads = moments(picked(plain_spreads(fitted.spreads, cells, units), judges));
  result.baseline =
      errors_of(plain_values(std::vector<float>(judges.size(), 0), result.judged.cells, units),
                result.judged.truth);
  return result;
}

void Validation::describe(Summary& summary, const std::optional<Moments>& gap_spreads) const {
  summary.held_out = judged;
  summary.baseline = baseline;
  Errors& expected = summary.expected.emplace(typical);
  if (!gap_spreads || gap_spreads->count == 0 || spreads.mean == 0) return;
  // Halfway, since nothing checks the spreads where no cell is known.
  expected.rmse *= std::sqrt(gap_spreads->rms / spreads.rms);
  expected.mae =
      std::min(expected.mae * std::sqrt(gap_spreads->mean / spreads.mean), expected.rmse);
}

}  // namespace tenfill
