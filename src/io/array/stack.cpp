#include "io/array/stack.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"

namespace tenfill::io {
namespace {

template <class Real>
Values stacked_in(const std::vector<Values>& parts, std::span<const std::size_t> places,
                  std::size_t cells) {
  const std::size_t count = parts.size();
  require_memory(static_cast<double>(cells) * static_cast<double>(count * sizeof(Real)),
                 "the grid of the variables");
  Buffer<Real> grid(cells * count, NAN);
  for (std::size_t part = 0; part < count; ++part) {
    parts[part].visit([&](auto numbers) {
      for (std::size_t at = 0; at < numbers.size(); ++at) {
        const std::size_t place = places.empty() ? at : places[at];
        if (place < cells) grid[place * count + part] = static_cast<Real>(numbers[at]);
      }
    });
  }
  return grid;
}

}  // namespace

Values stacked(const std::vector<Values>& parts, std::span<const std::size_t> places,
               std::size_t cells) {
  if (parts.size() == 1 && places.empty()) return parts.front();
  return std::ranges::count(parts, Precision::float64, &Values::precision) > 0
             ? stacked_in<double>(parts, places, cells)
             : stacked_in<float>(parts, places, cells);
}

Values unstacked(const Values& grid, std::span<const std::size_t> places, std::size_t part,
                 std::size_t count) {
  if (count == 1 && places.empty()) return grid;
  const std::size_t cells = grid.size() / count;
  return grid.visit([&]<class Real>(std::span<const Real> numbers) {
    Buffer<Real> own(places.empty() ? cells : places.size());
    for (std::size_t at = 0; at < own.size(); ++at) {
      const std::size_t place = places.empty() ? at : places[at];
      own[at] = place < cells ? numbers[place * count + part] : NAN;
    }
    return Values(std::move(own));
  });
}

}  // namespace tenfill::io
