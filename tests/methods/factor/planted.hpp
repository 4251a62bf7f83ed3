#pragma once

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "methods/common/registry.hpp"
#include "select/metrics.hpp"

// Test data of known rank, and short ways to fit it.
namespace tenfill::testing {

struct Planted {
  Observations train;
  Cells cells;
  std::vector<double> truth;

  /// Of the hidden cells, without their noise.
  [[nodiscard]] double rmse(const Predictor& model) const {
    return errors_of(model.predict(cells), truth).rmse;
  }
};

/// A CP tensor with factors in (0, 1), of which `share` is listed with noise.
inline Planted planted(const Shape& shape, std::size_t rank, double share, double noise = 0,
                       std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<std::vector<double>> factors;
  for (const std::size_t length : shape) {
    for (double& entry : factors.emplace_back(length * rank)) entry = random.uniform();
  }
  const Shape steps = strides(shape);
  std::vector<std::size_t> listed;
  std::vector<std::size_t> hidden;
  std::vector<double> values;
  std::vector<double> truth;
  for (std::size_t offset = 0; offset < cell_count(shape); ++offset) {
    double sum = 0;
    for (std::size_t r = 0; r < rank; ++r) {
      double product = 1;
      for (std::size_t n = 0; n < shape.size(); ++n) {
        product *= factors[n][offset / steps[n] % shape[n] * rank + r];
      }
      sum += product;
    }
    const bool known = random.uniform() < share;
    (known ? listed : hidden).push_back(offset);
    (known ? values : truth).push_back(known ? std::abs(sum + noise * random.normal()) : sum);
  }
  return {Observations::list(shape, Cells::at_offsets(shape, listed), std::move(values)),
          Cells::at_offsets(shape, hidden), std::move(truth)};
}

inline std::unique_ptr<Model> fit_with(const std::string& method, const Observations& data,
                                       const Settings& settings = {}, std::uint64_t seed = 0) {
  Monitor monitor;
  return find_base_method(method)->fit(data, settings, {monitor, seed});
}

/// Exactly this many iterations.
inline Settings lasting(int iterations, Settings settings = {}) {
  settings["iterations"] = std::int64_t{iterations};
  settings["tolerance"] = 0.0;
  return settings;
}

/// The documented formula of Factors.
inline double by_formula(const Factors& open, const Cells& cells, std::size_t k) {
  double sum = open.mean;
  for (std::size_t n = 0; n < cells.order(); ++n) sum += open.biases[n][cells.axis(n)[k]];
  for (std::size_t r = 0; r < open.rank; ++r) {
    double product = 1;
    for (std::size_t n = 0; n < cells.order(); ++n) {
      product *= open.factors[n][cells.axis(n)[k] * open.rank + r];
    }
    sum += product;
  }
  return std::clamp(sum, open.least, open.most);
}

}  // namespace tenfill::testing
