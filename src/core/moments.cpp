#include "core/moments.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/wide.hpp"

namespace tenfill {

namespace {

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
Moments extent_of(std::span<const T> numbers) {
  Moments result;
  widely([&result, cells = numbers.data(), size = numbers.size()] {
    constexpr T kFar = std::numeric_limits<T>::infinity();
    T least = kFar;
    T most = -kFar;
    std::uint32_t count = 0;
#pragma omp simd reduction(min : least) reduction(max : most) reduction(+ : count)
    for (std::size_t k = 0; k < size; ++k) {
      least = cells[k] < least ? cells[k] : least;
      most = cells[k] > most ? cells[k] : most;
      count += std::isnan(cells[k]) ? 0 : 1;
    }
    result = {.count = count, .least = least, .most = most};
  });
  return result;
}

template <class T>
Moments moments_of(std::span<const T> numbers) {
  Moments result = extent_of(numbers);
  const T* cells = numbers.data();
  const std::size_t size = numbers.size();
  if (result.count == 0) return result;

  const double middle = result.least / 2 + result.most / 2;
  const double unit =
      std::max(result.most / 2 - result.least / 2, std::numeric_limits<double>::min());
  widely([&] {
    const double per_unit = 1 / unit;
    double sum = 0;
    double squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (std::size_t k = 0; k < size; ++k) {
      const double scaled = (cells[k] - middle) * per_unit;
      const double known = std::isnan(scaled) ? 0 : scaled;
      sum += known;
      squares += known * known;
    }
    result = with_sums(result, middle, unit, sum, squares);
  });
  return result;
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

Moments joint_extent(std::span<const Moments> parts) {
  Moments all;
  for (const Moments& part : parts) {
    all.count += part.count;
    all.least = std::min(all.least, part.least);
    all.most = std::max(all.most, part.most);
  }
  return all;
}

}  // namespace

double quantile_of(std::span<double> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

Moments pooled(std::span<const Moments> parts) {
  const Moments all = joint_extent(parts);
  if (all.count == 0) return all;
  const double middle = all.least / 2 + all.most / 2;
  const double unit = std::max(all.most / 2 - all.least / 2, std::numeric_limits<double>::min());
  double sum = 0;
  double squares = 0;
  for (const Moments& part : parts) {
    if (part.count == 0) continue;
    const double mean = (part.mean - middle) / unit;
    sum += static_cast<double>(part.count) * mean;
    squares += static_cast<double>(part.count) * (mean * mean + std::pow(part.deviation / unit, 2));
  }
  return with_sums(all, middle, unit, sum, squares);
}

Moments extent(const Values& values) {
  return values.visit([](auto numbers) {
    return joint_extent(
        map_blocks(numbers.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
          return extent_of(numbers.subspan(first, end - first));
        }));
  });
}

Moments moments(const Values& values) {
  return values.visit([](auto numbers) {
    if (numbers.size() <= kBlockCells) return moments_of(numbers);
    const auto parts =
        map_blocks(numbers.size(), kBlockCells, [&](std::size_t first, std::size_t end) {
          return moments_of(numbers.subspan(first, end - first));
        });
    return pooled(parts);
  });
}

std::vector<Moments> column_moments(const Values& table, std::size_t columns) {
  constexpr std::size_t kFewestRows = 256;
  if (columns == 1) return {moments(table)};
  const std::size_t block = std::max(kBlockCells / columns, kFewestRows) * columns;
  auto parts = table.visit([&](auto numbers) {
    return map_blocks(numbers.size(), block, [&](std::size_t first, std::size_t end) {
      std::vector<Moments> own;
      widely([&] { own = moments_by_column(numbers.subspan(first, end - first), columns); });
      return own;
    });
  });
  if (parts.size() == 1) return std::move(parts[0]);
  std::vector<Moments> all;
  std::vector<Moments> own(parts.size());
  for (std::size_t c = 0; c < columns; ++c) {
    for (std::size_t k = 0; k < parts.size(); ++k) own[k] = parts[k][c];
    all.push_back(pooled(own));
  }
  return all;
}

}  // namespace tenfill
