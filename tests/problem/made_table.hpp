#pragma once

#include <functional>

#include "core/random.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

/// A table of `rows` rows, each of which `row` makes from its number and a standard normal trait.
inline Observations made_table(
    std::vector<Variable> variables, std::size_t rows, bool timed,
    const std::function<std::vector<double>(std::size_t, double, Random&)>& row) {
  Random random(7);
  std::vector<double> grid;
  for (std::size_t k = 0; k < rows; ++k) {
    const auto values = row(k, random.normal(), random);
    grid.insert(grid.end(), values.begin(), values.end());
  }
  std::vector<Axis> axes{{.size = rows, .time = timed}, {.size = variables.size()}};
  if (timed) axes[0].ordered = true;
  return Observations::dense(std::move(axes), std::move(grid))
      .with_schema({1, std::move(variables)});
}

}  // namespace tenfill
