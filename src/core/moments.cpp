#include "core/moments.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {

namespace {

/// Two numbers at a time, which every 64-bit processor has: compilers branch on NaN otherwise.
using Pair = double __attribute__((vector_size(16)));

/// Calls use(pair) on all the numbers, the last pair padded with NaN.
template <class T, class Use>
void for_each_pair(std::span<const T> numbers, Use use) {
  for (std::size_t k = 1; k < numbers.size(); k += 2) use(Pair{numbers[k - 1], numbers[k]});
  if (numbers.size() % 2 == 1) use(Pair{numbers.back(), std::numeric_limits<double>::quiet_NaN()});
}

/// From the sums of (x − middle) / unit and of its square.
Moments with_sums(Moments result, double middle, double unit, double sum, double squares) {
  const auto count = static_cast<double>(result.count);
  const double mean = sum / count;
  result.mean = middle + mean * unit;
  result.deviation = unit * std::sqrt(std::max(squares / count - mean * mean, 0.0));
  result.rms = std::hypot(result.mean, result.deviation);
  return result;
}

template <class T>
Moments moments_of(std::span<const T> numbers) {
  const Pair zero{};
  Moments result;
  Pair least = zero + result.least;
  Pair most = zero + result.most;
  Pair counts{};
  for_each_pair(numbers, [&](Pair pair) {
    least = pair < least ? pair : least;
    most = pair > most ? pair : most;
    counts += pair >= least ? zero + 1 : zero;
  });
  const double count = counts[0] + counts[1];
  if (count == 0) return result;
  result.count = static_cast<std::size_t>(count);
  result.least = std::min(least[0], least[1]);
  result.most = std::max(most[0], most[1]);

  const double middle = result.least / 2 + result.most / 2;
  const double unit =
      std::max(result.most / 2 - result.least / 2, std::numeric_limits<double>::min());
  Pair sums{};
  Pair squares{};
  for_each_pair(numbers, [&, per_unit = 1 / unit](Pair pair) {
    const Pair scaled = pair >= least ? (pair - middle) * per_unit : zero;
    sums += scaled;
    squares += scaled * scaled;
  });
  return with_sums(result, middle, unit, sums[0] + sums[1], squares[0] + squares[1]);
}

template <class T>
std::vector<Moments> moments_by_column(std::span<const T> numbers, std::size_t columns) {
  std::vector<T> least(columns, std::numeric_limits<T>::infinity());
  std::vector<T> most(columns, -std::numeric_limits<T>::infinity());
  for (const T* row = numbers.data(); row != numbers.data() + numbers.size(); row += columns) {
#pragma omp simd
    for (std::size_t c = 0; c < columns; ++c) {
      least[c] = row[c] < least[c] ? row[c] : least[c];
      most[c] = row[c] > most[c] ? row[c] : most[c];
    }
  }
  std::vector<double> middles;
  std::vector<double> per_unit;
  for (std::size_t c = 0; c < columns; ++c) {
    middles.push_back(least[c] / 2.0 + most[c] / 2.0);
    per_unit.push_back(
        1 / std::max(most[c] / 2.0 - least[c] / 2.0, std::numeric_limits<double>::min()));
  }
  std::vector<double> counts(columns, 0);
  std::vector<double> sums = counts;
  std::vector<double> squares = counts;
  for (const T* row = numbers.data(); row != numbers.data() + numbers.size(); row += columns) {
#pragma omp simd
    for (std::size_t c = 0; c < columns; ++c) {
      const double scaled = (row[c] - middles[c]) * per_unit[c];
      counts[c] += scaled == scaled ? 1.0 : 0.0;
      sums[c] += scaled == scaled ? scaled : 0;
      squares[c] += scaled == scaled ? scaled * scaled : 0;
    }
  }
  std::vector<Moments> all(columns);
  for (std::size_t c = 0; c < columns; ++c) {
    if (counts[c] == 0) continue;
    all[c] = with_sums(
        {.count = static_cast<std::size_t>(counts[c]), .least = least[c], .most = most[c]},
        middles[c], 1 / per_unit[c], sums[c], squares[c]);
  }
  return all;
}

}  // namespace

Moments moments(const Values& values) {
  return values.visit([](auto numbers) { return moments_of(numbers); });
}

std::vector<Moments> column_moments(const Values& table, std::size_t columns) {
  if (columns == 1) return {moments(table)};
  return table.visit([&](auto numbers) { return moments_by_column(numbers, columns); });
}

}  // namespace tenfill
