#include "select/stack/validation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "select/metrics.hpp"

namespace tenfill {
namespace {

/// Whether the estimates err less than the mean, and follow the truth by more than chance would
/// make them. The best of many candidates is tested, so the bar is high; a cell held out twice
/// counts once.
bool beats_the_mean(std::span<const float> values, std::span<const float> truth,
                    std::span<const std::size_t> offsets) {
  // So that no few large values decide.
  constexpr float kFurthest = 2.5F;
  struct Cell {
    double value = 0, truth = 0, count = 0;
  };
  std::map<std::size_t, Cell> by_cell;
  for (std::size_t k = 0; k < truth.size(); k += truth.size() / 20'000 + 1) {
    Cell& cell = by_cell[offsets[k]];
    cell = {cell.value + std::clamp(values[k], -kFurthest, kFurthest),
            std::clamp(truth[k], -kFurthest, kFurthest), cell.count + 1};
  }
  double along = 0;
  double size = 0;
  double squares = 0;
  for (const auto& [offset, cell] : by_cell) {
    const double value = cell.value / cell.count;
    along += value * cell.truth;
    size += value * value;
    squares += cell.truth * cell.truth;
  }
  const double share = (2 * along - size) / squares;
  const double sureness = along * std::sqrt(static_cast<double>(by_cell.size()) / (size * squares));
  return share > 0.3 || (share > 0.08 && sureness > 2.5) || (share > 0.002 && sureness > 3.4);
}

/// For each cell, the prediction of the plain fill, or the mean, that is best for its variable.
std::vector<float> best_plain(const HeldCells& held, std::span<const float> truth,
                              const Units& units) {
  const std::size_t fills = held.plain.size();
  const auto value = [&](std::size_t p, std::size_t k) { return p < fills ? held.plain[p][k] : 0; };
  std::vector losses(units.quantities(), std::vector<double>(fills + 1, 0));
  for (std::size_t k = 0; k < truth.size(); ++k) {
    auto& own = losses[units.variable(held.evidence.quantities[k])];
    for (std::size_t p = 0; p <= fills; ++p) own[p] += std::pow(value(p, k) - truth[k], 2);
  }
  std::vector<float> best(truth.size());
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const auto& own = losses[units.variable(held.evidence.quantities[k])];
    best[k] = value(std::ranges::min_element(own) - own.begin(), k);
  }
  return best;
}

/// For each quantity, the spread under which a cell is far surer than others, as where a column
/// repeats another in other units. Such cells may be nearly all, and tell nothing of the others'
/// intervals.
std::vector<double> sure_spreads(std::span<const float> spreads, std::span<const Index> quantities,
                                 const Units& units) {
  constexpr double kShare = 0.06;
  std::vector<double> sums(units.quantities(), 1e-300);
  std::vector<double> limits(sums.size(), 0);
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    sums[quantities[k]] += spreads[k];
    limits[quantities[k]] += std::pow(spreads[k], 2);
  }
  for (std::size_t q = 0; q < sums.size(); ++q)
    limits[q] =
        std::max(kShare * limits[q] / sums[q], units.axis() ? Certainties::kLargestError : 0);
  return limits;
}

/// By the held-out cells at these places.
Calibration calibrated_by(std::span<const std::size_t> places, const HeldCells& held,
                          std::span<const float> truth, const Estimates& fitted,
                          const Units& units) {
  constexpr float kLeastScore = 0.3F;
  std::vector<float> errors;
  std::vector<float> spreads;
  std::vector<float> scores;
  std::vector<std::size_t> gaps;
  std::vector<Index> quantities;
  for (const std::size_t k : places) {
    const Index q = held.evidence.quantities[k];
    const double fill =
        units.standard(units.kept_in_domain(units.plain(fitted.values[k], q), q), q);
    // No error is known to be smaller than float32 can show. Exact fills of one column must not
    // close the intervals of another.
    errors.push_back(std::max(
        {std::abs(truth[k] - static_cast<float>(fill)), 1e-7F, kLeastScore * fitted.spreads[k]}));
    spreads.push_back(fitted.spreads[k]);
    scores.push_back(std::min(errors.back() / spreads.back(), 3.0F));
    gaps.push_back(held.gaps[k]);
    quantities.push_back(q);
  }
  const double independent = effective_gaps(scores, gaps);
  const auto widening = static_cast<float>(small_sample_widening(scores, gaps));
  for (float& error : errors) error *= widening;
  return {errors, spreads, quantities, independent};
}

Calibration calibrated(const HeldCells& held, std::span<const float> truth, const Estimates& fitted,
                       const Units& units) {
  constexpr std::size_t kFewest = 30;
  // A label has no interval.
  const auto has_interval = [&](Index q) { return units.support(q) < Units::Support::binary; };
  const bool any = std::ranges::any_of(held.evidence.quantities, has_interval);
  auto limits = sure_spreads(fitted.spreads, held.evidence.quantities, units);
  std::vector<std::size_t> usual;
  std::vector<std::size_t> sure;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const Index q = held.evidence.quantities[k];
    if (!any || has_interval(q)) (fitted.spreads[k] < limits[q] ? sure : usual).push_back(k);
  }
  if (usual.size() < kFewest) usual.insert(usual.end(), sure.begin(), sure.end());
  Calibration calibration = calibrated_by(usual, held, truth, fitted, units);
  if (sure.size() >= kFewest)
    calibration.set_apart(std::move(limits), calibrated_by(sure, held, truth, fitted, units));
  return calibration;
}

}  // namespace

void HeldCells::add(const Split& split, const Evidence& more, const Features& plain_fills) {
  cells.resize(split.cells.order());
  for (std::size_t n = 0; n < cells.size(); ++n) {
    cells[n].insert(cells[n].end(), split.cells.axis(n).begin(), split.cells.axis(n).end());
  }
  truth.insert(truth.end(), split.truth.begin(), split.truth.end());
  gaps.insert(gaps.end(), split.gaps.begin(), split.gaps.end());
  evidence.append(more);
  append_rows(plain, plain_fills);
}

HeldCells HeldCells::of_fits(std::span<const std::size_t> fits) const {
  HeldCells some = *this;
  some.evidence.predictions.clear();
  some.evidence.spreads.clear();
  for (const std::size_t m : fits) {
    some.evidence.predictions.push_back(evidence.predictions[m]);
    some.evidence.spreads.push_back(evidence.spreads[m]);
  }
  return some;
}

SubsetError subset_error(const HeldCells& held, const Units& units, double caution) {
  const auto truth = standard_values(held.truth, Cells(held.cells), units);
  const CellKinds scheme = StackProblem{held.evidence, units, truth, held.gaps}.scheme();
  const auto kinds = kinds_of(held.evidence, units, scheme);
  // A fit that serves the easy cells counts nearly as one that serves the hard ones: the kinds are
  // weighed by the errors of the fit that is best overall.
  std::vector<float> sizes;
  double least = HUGE_VAL;
  for (std::vector<float> misses : held.evidence.predictions) {
    for (std::size_t k = 0; k < misses.size(); ++k) misses[k] = std::abs(misses[k] - truth[k]);
    const double sum = std::reduce(misses.begin(), misses.end(), 0.0);
    if (sum < least || sizes.empty()) sizes = std::move(misses);
    least = std::min(least, sum);
  }
  const auto by_kind = mean_by_kind(sizes, kinds, scheme);
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] = static_cast<float>(
        std::pow(by_kind[kinds[k]] + 0.02 * least / static_cast<double>(sizes.size()), 1.6));
  return subset_error({held.evidence.predictions, truth, kinds, scheme, held.gaps}, sizes, caution);
}

Validation validate(const HeldCells& held, const Units& units, Stack::Freedom freedom) {
  const Cells cells(held.cells);
  const std::vector<float> truth = standard_values(held.truth, cells, units);
  Estimates fitted;
  Validation result{Stack({held.evidence, units, truth, held.gaps}, freedom, fitted)};
  Shape shape;
  for (const auto& column : held.cells) shape.push_back(std::ranges::max(column) + std::size_t{1});
  result.finds_structure = beats_the_mean(fitted.values, truth, cells.offsets(shape));
  result.calibration = calibrated(held, truth, fitted, units);

  std::vector<double> values(truth.size());
  for (std::size_t k = 0; k < truth.size(); ++k) {
    values[k] = units.plain(fitted.values[k], held.evidence.quantities[k]);
    result.loss += std::pow(fitted.values[k] - truth[k], 2) / static_cast<double>(truth.size());
  }
  if (freedom != Stack::Freedom::none) values = plain_values(fitted.values, cells, units);
  result.judged = {cells, held.truth, std::move(values),
                   plain_spreads(fitted.spreads, cells, units),
                   plain_values(best_plain(held, truth, units), cells, units)};
  return result;
}

Errors carried_over(Errors errors, const Moments& held_spreads, const Moments& gap_spreads) {
  if (gap_spreads.count == 0 || !(held_spreads.mean > 0)) return errors;
  errors.rmse *= gap_spreads.rms / held_spreads.rms;
  errors.mae = std::min(errors.mae * gap_spreads.mean / held_spreads.mean, errors.rmse);
  return errors;
}

void Validation::describe(Summary& summary, const Moments& gap_spreads) const {
  summary.held_out = judged;
  const Moments spreads = moments(Values(std::span(judged.spreads)));
  summary.expected = carried_over(errors_of(judged.predicted, judged.truth), spreads, gap_spreads);
  summary.baseline = carried_over(errors_of(judged.baseline, judged.truth), spreads, gap_spreads);
}

}  // namespace tenfill
