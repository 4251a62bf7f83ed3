#include "problem/structure.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/mask.hpp"
#include "core/moments.hpp"
#include "core/random.hpp"
#include "core/wide.hpp"
#include "kernels/scratch.hpp"
#include "problem/profile.hpp"
#include "tenfill/summary.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kShortestOrdered = 5;
constexpr std::size_t kShortestPeriodic = 36;
constexpr std::size_t kLongestLag = 3200;

struct PairSum {
  static constexpr double kFewest = 8;
  double squares = 0;
  double pairs = 0;

  void add(const float* a, const float* b, std::size_t count) {
    float sum = 0;
    float known = 0;
#pragma omp simd reduction(+ : sum, known)
    for (std::size_t k = 0; k < count; ++k) {
      const float square = (a[k] - b[k]) * (a[k] - b[k]);
      sum += square == square ? square : 0;
      known += square == square ? 1.0F : 0;
    }
    squares += sum;
    pairs += known;
  }
  [[nodiscard]] double half_mean() const { return pairs >= kFewest ? squares / pairs / 2 : kNaN; }
};

PairSum pairs_at(std::span<const float> fibres, std::size_t length, std::size_t lag) {
  PairSum sum;
  widely([&] {
    for (std::size_t first = 0; lag < length && first < fibres.size(); first += length)
      sum.add(&fibres[first], &fibres[first + lag], length - lag);
  });
  return sum;
}

/// Whether neighbours differ by less than this share of what any two cells of a fibre do.
bool neighbours_are_alike(const Variogram& variogram, double share) {
  return variogram.next() < share * variogram.far();
}

/// Whether a table is sorted by a column whose gaps were put at an end, so that its neighbours say
/// nothing of them.
bool sorted_with_gaps_aside(const Observations& table, std::size_t column) {
  const std::size_t width = table.shape()[1];
  double last = kNaN;
  bool rises = false;
  bool falls = false;
  bool ended = false;
  std::size_t count = 0;
  for (std::size_t at = column; at < table.values().size(); at += width) {
    const double value = table.values()[at];
    ended |= std::isnan(value) && count > 0;
    if (std::isnan(value)) continue;
    rises |= value > last;
    falls |= value < last;
    if (ended || (rises && falls)) return false;
    last = value;
    ++count;
  }
  return (rises || falls) && count >= 10 && count < table.shape()[0];
}

/// So that no few large values decide. Gives how many values are not the commonest one.
double replace_by_ranks(std::vector<double>& values) {
  std::vector<double> sorted;
  std::ranges::copy_if(values, std::back_inserter(sorted),
                       [](double value) { return !std::isnan(value); });
  std::ranges::sort(sorted);
  std::ptrdiff_t commonest = 0;
  for (double& value : values) {
    if (std::isnan(value)) continue;
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    commonest = std::max(commonest, last - first);
    value = static_cast<double>((first - sorted.begin()) + (last - sorted.begin()));
  }
  return static_cast<double>(std::ssize(sorted) - commonest);
}

/// A table's rows are in an order where any column is clearly like its neighbours.
bool rows_are_ordered(const Observations& table) {
  constexpr std::size_t kTellingColumns = 40;
  constexpr std::size_t kTellingSteps = 2000;
  const std::size_t width = table.shape()[1];
  for (std::size_t c = 0; width > 1 && c < width; ++c) {
    if (sorted_with_gaps_aside(table, c)) return false;
  }
  for (std::size_t c = 0; c < width; c += width / kTellingColumns + 1) {
    std::vector<double> column(std::min(table.shape()[0], kTellingSteps));
    for (std::size_t row = 0; row < column.size(); ++row)
      column[row] = table.values()[row * width + c];
    const double varied = replace_by_ranks(column);
    const Shape shape{column.size()};
    const auto series = Observations::dense(shape, std::move(column));
    const double chance =
        4.5 / std::sqrt(std::min(static_cast<double>(series.count()), 3 * varied));
    if (varied >= 5 &&
        neighbours_are_alike(Variogram(series, 0), std::clamp(1 - chance, 0.15, 0.7)))
      return true;
  }
  return false;
}

/// How surely the variogram dips at every multiple of `period`, against its values `aside` before
/// and after: the dips' mean less their scatter. A wiggle of chance does not repeat.
double repeated_dip(const std::vector<double>& gamma, std::size_t period, std::size_t aside) {
  constexpr std::size_t kMostCycles = 8;
  std::vector<double> dips;
  for (std::size_t lag = period; lag + aside < gamma.size() && dips.size() < kMostCycles;
       lag += period) {
    dips.push_back(1 - 2 * gamma[lag] / (gamma[lag - aside] + gamma[lag + aside]));
  }
  const Moments dip = moments(std::move(dips));
  const auto cycles = static_cast<double>(dip.count);
  return dip.count == 0 ? 0 : dip.mean - dip.deviation - 0.5 / (cycles * cycles * cycles);
}

/// The dip of a long period is broad, and an error of a step shows only many cycles on.
std::size_t sharpened(const Variogram& variogram, std::size_t period, std::size_t length) {
  const std::size_t cycles =
      std::min<std::size_t>(std::min(length, Variogram::kSample) / 2 / period, 16);
  std::size_t best = period;
  double least = HUGE_VAL;
  for (std::size_t trial = period - period / 100; cycles > 2 && trial <= period + period / 100;
       ++trial) {
    const double far_on = variogram.at(cycles * trial) + variogram.at(cycles / 2 * trial);
    if (far_on < least) best = trial;
    least = std::fmin(least, far_on);
  }
  return best;
}

/// The shortest period that is nearly as sure as any, and a longer cycle of it (a day and a week).
std::vector<std::size_t> periods_in(const Variogram& variogram, std::size_t length) {
  std::vector<double> gamma(std::min(length * 2 / 3, kLongestLag), 0);
  share_loop(gamma.size() - 1, gamma.size() > 200,
             [&](std::size_t k) { gamma[k + 1] = variogram.at(k + 1); });
  const double far = variogram.far();
  std::vector<double> sureness(gamma.size(), 0);
  for (std::size_t lag = 4; lag < gamma.size() && 3 * lag <= length; ++lag) {
    // A faint period shows only over many short cycles. Any other must be a strong likeness, or
    // it could be a slow swing of the weather, or the two rush hours of one day.
    const bool many = lag <= 48 && 20 * lag <= length;
    const double dip = repeated_dip(gamma, lag, lag / 2);
    if (many || (gamma[lag] < 0.6 * far && dip > 0.1)) sureness[lag] = dip;
  }
  const double surest = std::ranges::max(sureness);
  if (surest < 0.01) return {};
  std::size_t period = 4;
  while (sureness[period] < 0.6 * surest) ++period;
  while (period + 1 < sureness.size() && sureness[period + 1] > sureness[period]) ++period;
  period = sharpened(variogram, period, length);
  for (std::size_t cycles = 3; cycles <= 12; ++cycles) {
    if (repeated_dip(gamma, cycles * period, period) > 0.005) return {period, cycles * period};
  }
  return {period};
}

/// The periods of the values where they clearly repeat by those and not by the calendar's, as a
/// pump's do. Otherwise the calendar's.
std::vector<std::size_t> truer_periods(const Variogram& variogram, const Axis& axis) {
  constexpr std::size_t kSearchedSteps = 1200;
  constexpr double kClearly = 0.5;
  const std::size_t usual = axis.periods[0];
  const double by_calendar = variogram.at(usual);
  if (by_calendar < kClearly * variogram.at(usual / 2)) return axis.periods;
  const auto own = periods_in(variogram, std::min(axis.size, kSearchedSteps));
  // A fraction of the day is one of its harmonics.
  if (own.empty() || usual % own[0] == 0 || own[0] % usual == 0) return axis.periods;
  const double by_own = variogram.at(own[0]);
  const bool truer =
      by_own < kClearly * by_calendar && by_own < kClearly * variogram.at(own[0] / 2);
  return truer ? own : axis.periods;
}

}  // namespace

Variogram::Variogram(const Observations& grid, std::size_t axis) {
  const AroundAxis around(grid.shape(), axis);
  length_ = std::min(around.length, kSample);
  const std::size_t all = around.outer * around.inner;
  // In a sparse grid few pairs are observed, so more of it is looked at.
  const std::size_t times =
      std::clamp<std::size_t>(grid.values().size() / (8 * grid.count() + 1), 1, 8);
  const std::size_t taken = std::min(all, times * std::max<std::size_t>(kSample / length_, 3));
  std::vector<double> values;
  Random random(0, axis);
  for (std::size_t k = 0; k < taken; ++k) {
    const std::size_t fibre = taken == all ? k : random.below(all);
    const std::size_t first =
        fibre / around.inner * around.length * around.inner + fibre % around.inner;
    for (std::size_t i = 0; i < length_; ++i)
      values.push_back(grid.values()[first + i * around.inner]);
  }
  // Where the fibres are of different variables, the largest must not hide the others.
  const std::size_t run =
      grid.schema().axis && *grid.schema().axis != axis ? length_ : values.size();
  for (std::size_t first = 0; first < values.size(); first += run) {
    const std::span<const double> part(&values[first], run);
    const Moments known = moments(Values(part));
    const double unit = known.deviation > 0 ? known.deviation : 1;
    for (const double value : part)
      fibres_.push_back(static_cast<float>((value - known.mean) / unit));
  }
}

double Variogram::next() const {
  constexpr double kTellingPairs = 600;
  if (const PairSum sum = pairs_at(fibres_, length_, 1); sum.pairs >= kTellingPairs)
    return sum.half_mean();
  std::vector<PairSum> by_lag(length_);
  double all = 0;
  for (std::size_t first = 0; first < fibres_.size(); first += length_) {
    const float* last = nullptr;
    for (const float& value : std::span(fibres_).subspan(first, length_)) {
      if (std::isnan(value)) continue;
      if (last != nullptr) {
        by_lag[&value - last].add(last, &value, 1);
        ++all;
      }
      last = &value;
    }
  }
  const double enough = std::clamp(all / 3, PairSum::kFewest, kTellingPairs);
  PairSum sum;
  for (std::size_t lag = 1; lag < length_ && sum.pairs < enough; ++lag) {
    sum.squares += by_lag[lag].squares;
    sum.pairs += by_lag[lag].pairs;
  }
  return sum.half_mean();
}

double Variogram::at(std::size_t lag) const { return pairs_at(fibres_, length_, lag).half_mean(); }

double Variogram::far() const {
  constexpr std::size_t kLags = 16;
  PairSum sum;
  for (std::size_t k = 0; k < kLags && length_ > 1; ++k) {
    const std::size_t lag = 1 + (length_ - 1) * k / kLags;
    for (std::size_t first = 0; first < fibres_.size(); first += length_) {
      sum.add(&fibres_[first], &fibres_[first + lag], length_ - lag);
    }
  }
  // Regular gaps can leave no pair at any of those lags; the fibres have about unit variance.
  return std::isnan(sum.half_mean()) ? 1 : sum.half_mean();
}

std::vector<std::size_t> calendar_periods(const Axis& axis) {
  std::vector<std::size_t> periods;
  if (axis.ordered == false || !axis.coordinates.empty()) return periods;
  for (const double cycle : cycles_of(axis)) {
    if (2 * cycle <= static_cast<double>(axis.size)) periods.push_back(std::lround(cycle));
  }
  return periods;
}

Observations with_structure(const Observations& grid) {
  if (std::ranges::all_of(grid.axes(), &Axis::described)) return grid;
  std::vector<Axis> axes = grid.axes();
  for (std::size_t n = 0; n < axes.size(); ++n) {
    Axis& axis = axes[n];
    if (std::exchange(axis.described, true)) continue;
    // Stations are often listed by region, but their coordinates say which are near.
    if (!axis.ordered &&
        (axis.size < kShortestOrdered || grid.schema().axis == n || is_located(axis)))
      axis.ordered = false;
    if (!axis.ordered && grid.schema().axis && grid.order() == 2)
      axis.ordered = rows_are_ordered(grid);
    const bool find_periods =
        axis.periods.empty() && axis.coordinates.empty() && axis.size >= kShortestPeriodic;
    if (axis.periods.empty()) axis.periods = calendar_periods(axis);
    if (axis.ordered && (!*axis.ordered || !find_periods)) continue;
    const Variogram variogram(grid, n);
    if (!axis.ordered) axis.ordered = neighbours_are_alike(variogram, 0.75);
    if (!*axis.ordered || !find_periods) continue;
    axis.periods =
        axis.periods.empty() ? periods_in(variogram, axis.size) : truer_periods(variogram, axis);
  }
  return grid.with_axes(std::move(axes));
}

bool is_picture(const Observations& grid) {
  constexpr std::size_t kShortestSide = 16;
  const auto is_side = [&](std::size_t n) {
    return grid.shape()[n] >= kShortestSide && neighbours_are_alike(Variogram(grid, n), 0.4);
  };
  return std::ranges::count_if(ordered_axes(grid.axes()), is_side) >= 2;
}

std::vector<std::size_t> ordered_axes(const std::vector<Axis>& axes) {
  std::vector<std::size_t> found;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (axes[n].ordered == true && axes[n].size > 1) found.push_back(n);
  }
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t n) { return axes[n].size; });
  return found;
}

}  // namespace tenfill
