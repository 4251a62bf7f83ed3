#pragma once

#include <cmath>
#include <functional>

#include "core/random.hpp"
#include "tenfill/complete.hpp"

namespace tenfill::testing {

using Place = std::vector<double>;
using Rule = std::function<double(const Place&)>;

/// A grid with `value` at each place, and NaN where `missing` holds or a draw falls under
/// `scatter`.
inline Observations make_grid(const Shape& shape, const Rule& value,
                              const std::function<bool(const Place&)>& missing,
                              double scatter = 0) {
  Random random(5);
  const Shape steps = strides(shape);
  std::vector<double> cells(cell_count(shape));
  for (std::size_t at = 0; at < cells.size(); ++at) {
    Place place;
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const std::size_t index = at / steps[n] % shape[n];
      place.push_back(static_cast<double>(index));
    }
    cells[at] = random.uniform() < scatter || missing(place) ? kNaN : value(place);
  }
  return Observations::dense(shape, std::move(cells));
}

/// A number in [0, 1) that depends on nothing but its arguments.
inline double lot(double a, double b = 0, double c = 0) {
  return Random(9, static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b),
                static_cast<std::uint64_t>(c))
      .uniform();
}

inline double rough(const Place& p) { return lot(p[0], p.size() > 1 ? p[1] : 0, p.back()); }

inline double wavy(const Place& p) {
  double sum = 0;
  for (const double index : p) sum += std::sin(index / 6);
  return sum;
}

inline bool nowhere(const Place& /*place*/) { return false; }

inline Observations with_time(const Observations& data, std::size_t axis) {
  auto axes = data.axes();
  axes[axis].time = true;
  return data.with_axes(axes);
}

inline const Request kMean{.method = "mean"};

}  // namespace tenfill::testing
