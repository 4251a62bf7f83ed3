#include "core/moments.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {

Moments moments(const Values& values) {
  return values.visit([](auto numbers) {
    double least = Moments().least;
    double most = Moments().most;
    std::size_t count = 0;
#pragma omp simd reduction(min : least) reduction(max : most) reduction(+ : count)
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const double value = numbers[k];
      least = value < least ? value : least;
      most = value > most ? value : most;
      count += value == value ? 1 : 0;
    }
    Moments result{.count = count, .least = least, .most = most};
    if (count == 0) return result;

    const double middle = least / 2 + most / 2;
    const double unit = std::max(most / 2 - least / 2, std::numeric_limits<double>::min());
    const double per_unit = 1 / unit;
    double sum = 0;
    double squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const double scaled = (numbers[k] - middle) * per_unit;
      const double known = scaled == scaled ? scaled : 0;
      sum += known;
      squares += known * known;
    }
    const double mean = sum / static_cast<double>(count);
    result.mean = middle + mean * unit;
    result.deviation =
        unit * std::sqrt(std::max(squares / static_cast<double>(count) - mean * mean, 0.0));
    result.rms = std::hypot(result.mean, result.deviation);
    return result;
  });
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
