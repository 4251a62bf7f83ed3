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
  const double mean = (sums[0] + sums[1]) / count;
  result.mean = middle + mean * unit;
  result.deviation =
      unit * std::sqrt(std::max((squares[0] + squares[1]) / count - mean * mean, 0.0));
  result.rms = std::hypot(result.mean, result.deviation);
  return result;
}

}  // namespace

Moments moments(const Values& values) {
  return values.visit([](auto numbers) { return moments_of(numbers); });
}

std::vector<Moments> column_moments(const Values& table, std::size_t columns) {
  std::vector<Moments> all;
  std::vector<double> column(table.size() / columns);
  for (std::size_t c = 0; c < columns; ++c) {
    table.visit([&](auto numbers) {
      for (std::size_t row = 0; row < column.size(); ++row)
        column[row] = numbers[row * columns + c];
    });
    all.push_back(moments(Values(std::span<const double>(column))));
  }
  return all;
}

}  // namespace tenfill
