#include "table/id_signs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "table/time/time_format.hpp"

namespace tenfill::table {
namespace {

/// The ids that it takes for their values alone to tell.
constexpr std::size_t kTellingIds = 20;

std::vector<double> values_of(const FrameColumn& column, const Levels& levels) {
  std::vector<double> values;
  values.reserve(levels.size());
  for (const std::size_t row : levels.examples) values.push_back(column.numbers[row]);
  return values;
}

/// Kolmogorov's test at 1 %, of rising numbers against a uniform distribution.
bool is_even_draw(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double distance = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double share = (values[k] - values.front()) / (values.back() - values.front());
    distance = std::max(distance, std::abs(share - (static_cast<double>(k) + 0.5) / count));
  }
  return distance * std::sqrt(count) < 1.6;
}

/// Whether the column correlates with one of the first others, as an id does not. A table's only
/// numbers are data too.
bool tells_of_others(const Frame& frame, std::size_t column) {
  constexpr std::size_t kMostOthers = 30;
  constexpr double kChiSquared = 19;  // one in a hundred thousand by chance
  const std::size_t stride = frame.rows / 2000 + 1;
  std::size_t others = 0;
  for (std::size_t j = 0; j < frame.columns.size() && others < kMostOthers; ++j) {
    if (j == column || frame.columns[j].content != Content::number || frame.is_row_names(j))
      continue;
    ++others;
    double n = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (std::size_t row = 0; row < frame.rows; row += stride) {
      const double x = frame.columns[column].numbers[row] - mean_x;
      const double y = frame.columns[j].numbers[row] - mean_y;
      if (!std::isfinite(x + y)) continue;
      const double kept = n / (n + 1);
      n += 1;
      mean_x += x / n;
      mean_y += y / n;
      xx += kept * x * x;
      yy += kept * y * y;
      xy += kept * x * y;
    }
    if (xy * xy > -std::expm1(-kChiSquared / n) * xx * yy) return true;
  }
  return others == 0;
}

/// Whether each quarter of the levels has its share of the rows, where a measurement's tails are
/// thin.
bool is_evenly_used(const Levels& levels) {
  std::array<std::size_t, 4> rows{};
  for (std::size_t level = 0; level < levels.size(); ++level)
    rows[4 * level / levels.size()] += levels.counts[level];
  return std::ranges::max(rows) < 2 * std::ranges::min(rows);
}

bool is_first(const Frame& frame, std::size_t column) {
  return column == (frame.is_row_names(0) ? 1 : 0);
}

}  // namespace

bool repeats_early(const Frame& frame, std::size_t column) {
  constexpr std::size_t kFirstRows = 256;
  std::vector<double> numbers;
  for (std::size_t row = 0; row < std::min(frame.rows, kFirstRows); ++row) {
    if (!frame.columns[column].is_gap(row)) numbers.push_back(frame.columns[column].numbers[row]);
  }
  std::ranges::sort(numbers);
  return std::ranges::adjacent_find(numbers) != numbers.end();
}

bool names_rows(const Frame& frame, std::size_t column, const Levels& levels) {
  if (levels.size() < kTellingIds) return false;
  const std::vector<double> values = values_of(frame.columns[column], levels);
  const auto count = static_cast<double>(values.size());
  const double span = values.back() - values.front();
  // So many measurements in so short a range would repeat, unless they are a running total.
  const bool crowded = count * count > 10 * span && !std::ranges::is_sorted(levels.examples);
  const bool drawn = values.front() >= (is_first(frame, column) ? 1e3 : 1e6) &&
                     levels.labels.front().size() == levels.labels.back().size() &&
                     is_even_draw(values);
  return (span < 1.5 * static_cast<double>(frame.rows) || crowded || drawn) &&
         !tells_of_others(frame, column);
}

bool numbers_groups(const Frame& frame, std::size_t column) {
  if (!frame.has_names() || !is_first(frame, column) || !frame.is_whole(column)) return false;
  const Levels levels = levels_of(frame.columns[column], frame.rows);
  if (levels.size() < kTellingIds || levels.mostly_unique()) return false;
  const std::vector<double> values = values_of(frame.columns[column], levels);
  const auto step = regular_step(values);
  // Ages are a run too, but start neither at the beginning nor far from it.
  const bool balanced =
      std::ranges::count(levels.counts, levels.counts[0]) == std::ssize(levels.counts);
  const bool placed = step && ((values.front() >= 0 && values.front() <= 2 * *step) ||
                               values.front() >= 100 || balanced);
  return placed && is_evenly_used(levels) && !tells_of_others(frame, column);
}

bool counts_rows(const Frame& frame, std::size_t column, bool hinted) {
  if (frame.rows < (hinted ? 3 : 12)) return false;
  std::vector<double> numbers;
  const auto take = [&](double number) {
    if (!std::isnan(number)) numbers.push_back(number);
    return hinted || !std::isnan(number);
  };
  if (!frame.all_numbers(column, take)) return false;
  std::ranges::sort(numbers);
  const auto step = regular_step(numbers);
  const auto distinct = std::unique(numbers.begin(), numbers.end()) - numbers.begin();
  if (!step || 10 * distinct < 9 * std::ssize(numbers)) return false;
  return hinted ||
         numbers[distinct - 1] - numbers[0] < 1.5 * *step * static_cast<double>(frame.rows);
}

}  // namespace tenfill::table
