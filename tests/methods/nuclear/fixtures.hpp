#pragma once

#include <cmath>

#include "tenfill/method.hpp"
#include "tenfill/synth.hpp"

namespace tenfill {

inline std::unique_ptr<Model> fitted(const std::string& method, const Observations& data,
                                     const Settings& settings = {}, const Values& start = {}) {
  Monitor monitor;
  return find_method(method).fit(data, settings, {.monitor = monitor, .start = start});
}

/// ‖values/scale − truth‖ / ‖truth‖.
inline double relative_error(const Values& values, const Values& truth, double scale = 1) {
  double error = 0;
  double norm = 0;
  for (std::size_t at = 0; at < truth.size(); ++at) {
    error += std::pow(values[at] / scale - truth[at], 2);
    norm += std::pow(truth[at], 2);
  }
  return std::sqrt(error / norm);
}

/// The data with `change` applied to each value, which may make it NaN.
template <class Change>
Observations changed(const Observations& data, const Change& change) {
  auto values = data.values().copy<double>();
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = change(values[at], at);
  return data.with_values(Values(std::move(values)).to(data.values().precision()));
}

}  // namespace tenfill
