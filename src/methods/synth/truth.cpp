#include "methods/synth/truth.hpp"

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "kernels/axis_product.hpp"

namespace tenfill {
namespace {

Buffer<double> tucker_truth(const SynthOptions& options, Random& random) {
  Shape shape = options.rank;
  Buffer<double> grid(cell_count(shape));
  for (double& cell : grid) cell = random.uniform();
  for (std::size_t n = 0; n < shape.size(); ++n) {
    std::vector<double> factor(options.shape[n] * shape[n]);
    for (double& entry : factor) entry = random.uniform() - 0.5;
    Buffer<double> longer(grid.size() / shape[n] * options.shape[n]);
    axis_product<double>(shape, n, {factor.data(), options.shape[n], shape[n]}, grid.data(),
                         longer.data());
    shape[n] = options.shape[n];
    grid = std::move(longer);
  }
  const double scale =
      static_cast<double>(grid.size()) / std::accumulate(grid.begin(), grid.end(), 0.0);
  for (double& cell : grid) cell *= scale;
  return grid;
}

using DrawVector = std::function<void(std::size_t axis, std::size_t component, std::span<double>)>;

/// A sum of outer products.
Buffer<double> cp_truth(const SynthOptions& options, const DrawVector& draw) {
  const Shape& shape = options.shape;
  Buffer<double> grid(cell_count(shape), 0);
  for (std::size_t component = 0; component < options.rank.front(); ++component) {
    std::vector<double> leading = {1};
    std::vector<double> vector = {1};
    for (std::size_t n = 0; n < shape.size(); ++n) {
      std::vector<double> longer;
      for (const double a : leading) {
        for (const double b : vector) longer.push_back(a * b);
      }
      leading = std::move(longer);
      vector.resize(shape[n]);
      draw(n, component, vector);
    }
    multiply<double>({leading.data(), leading.size(), 1}, Transpose::no,
                     {vector.data(), 1, vector.size()}, Transpose::no,
                     {grid.data(), leading.size(), vector.size()}, 1, 1);
  }
  return grid;
}

/// Each component is a kind of traffic: a peak at some time of day, mostly on weekdays or mostly at
/// weekends, of which each sensor sees its own amount.
void draw_traffic(std::size_t axis, std::size_t component, std::span<double> vector,
                  Random& random) {
  constexpr double kPeakHours[] = {8, 17.5, 13};
  const double hour = component < 3 ? kPeakHours[component] : 6 + 17 * random.uniform();
  const bool commuting = component % 3 != 2;
  for (std::size_t i = 0; i < vector.size(); ++i) {
    if (axis == 0) {
      vector[i] = (commuting ? 300 : 150) * std::exp(0.6 * random.normal());
    } else if (axis == 1) {
      vector[i] = (i % 7 < 5 ? 1 : commuting ? 0.3 : 1.4) * std::exp(0.12 * random.normal());
    } else {
      const double now = 24.0 * static_cast<double>(i) / static_cast<double>(vector.size());
      const double away = std::cos(std::numbers::pi * (now - hour) / 12) - 1;
      vector[i] = 0.02 + std::exp((commuting ? 9 : 1.3) * away);
    }
  }
}

}  // namespace

Buffer<double> synth_truth(const SynthOptions& options) {
  const ThreadScope same_sums(1);
  Random random(options.seed, kTruthStream);
  if (options.kind == "tucker") return tucker_truth(options, random);
  return cp_truth(options, [&](std::size_t axis, std::size_t component, std::span<double> vector) {
    if (options.kind == "sensors") return draw_traffic(axis, component, vector, random);
    for (double& entry : vector) entry = options.kind == "cp" ? random.normal() : random.uniform();
  });
}

}  // namespace tenfill
