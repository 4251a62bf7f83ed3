#include "table/totals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenfill::table {
namespace {

/// One column of some rows.
struct Subtotal {
  void add(double number) {
    if (std::isnan(number)) {
      ++gaps;
      return;
    }
    ++count;
    sum += number;
    squares += number * number;
    largest = std::max(largest, std::abs(number));
  }

  /// The logarithm of how narrowly `total` meets the sum; 0 if it does not, or is no larger than a
  /// term. The gaps may have been lost before it was worked out, or after.
  [[nodiscard]] double evidence(double total, int decimals) const {
    if (count < 2 || !(std::abs(total) > 1.5 * largest)) return 0;
    const double rounding = 0.5 * std::pow(10.0, -decimals) * std::sqrt(count) + 1e-6 * largest;
    if (std::abs(total - sum) <= rounding) return std::log1p(std::abs(total) / (2 * rounding));
    const double mean = sum / count;
    const double slack = 4 * std::sqrt(gaps * std::max(squares / count - mean * mean, 0.0));
    const bool near =
        gaps > 0 && gaps <= count && std::abs(total - sum - gaps * mean) <= slack + rounding;
    return near ? std::max(std::log(std::abs(total) / (slack + rounding)), 0.0) : 0;
  }

  double count = 0;
  double gaps = 0;
  double sum = 0;
  double squares = 0;
  double largest = 0;
};

using Subtotals = std::vector<Subtotal>;

/// Rates and means may stand beside the sums, but most of a row's numbers must be sums.
double evidence_of_total(const Frame& frame, const std::vector<std::size_t>& columns,
                         std::size_t row, const Subtotals& above) {
  double evidence = 0;
  int votes = 0;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const FrameColumn& column = frame.columns[columns[k]];
    if (column.is_gap(row) || above[k].largest == 0) continue;
    const double total = column.numbers[row];
    const int decimals = total == std::floor(total) ? 0 : std::max(column.style.most_decimals, 1);
    const double own = above[k].evidence(total, decimals);
    evidence += own;
    votes += own > 0 ? 1 : -1;
  }
  return votes >= 0 ? evidence : 0;
}

}  // namespace

std::vector<std::size_t> find_total_rows(const Frame& frame) {
  constexpr std::size_t kMostCells = 500'000;
  constexpr std::size_t kFewestSummed = 3;
  constexpr double kEnoughEvidence = 12;
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    if (frame.columns[k].content == Content::number) columns.push_back(k);
  }
  // A total has a label, or lacks the one that the other rows have.
  if (columns.size() == frame.columns.size() || frame.rows * columns.size() > kMostCells) return {};
  // The sums since the last subtotal, since the last total of subtotals, and of all rows.
  std::vector<Subtotals> levels(3, Subtotals(columns.size()));
  std::vector<std::size_t> totals;
  double evidence = 0;
  std::size_t run = 0;
  std::size_t longest = 0;
  for (std::size_t row = 0; row < frame.rows; ++row) {
    const bool may_be = run >= kFewestSummed || (run == 0 && row > 0);
    std::size_t level = 0;
    double own = 0;
    while (may_be && level < levels.size() && own == 0)
      own = evidence_of_total(frame, columns, row, levels[level++]);
    if (own > 0) {
      totals.push_back(row);
      evidence += own;
      std::fill_n(levels.begin(), std::min(level, levels.size() - 1), Subtotals(columns.size()));
      longest = std::max(longest, std::exchange(run, 0));
      continue;
    }
    ++run;
    for (Subtotals& sums : levels) {
      for (std::size_t k = 0; k < columns.size(); ++k)
        sums[k].add(frame.columns[columns[k]].numbers[row]);
    }
  }
  // A sheet's reader may have set the last one aside.
  const bool to_the_end = run <= (totals.size() > 1 ? 3 * longest : 0);
  if (evidence < kEnoughEvidence || !to_the_end) totals.clear();
  return totals;
}

}  // namespace tenfill::table
