#pragma once

#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

inline std::vector<double> wandering(std::size_t steps, double memory, Random random) {
  std::vector<double> series(steps);
  double state = random.normal();
  for (double& value : series) {
    value = state = memory * state + std::sqrt(1 - memory * memory) * random.normal();
  }
  return series;
}

/// Known values, and a copy with gaps.
struct Made {
  std::vector<Axis> axes;
  std::vector<double> truth;
  std::vector<double> given = truth;

  [[nodiscard]] Observations data() const { return Observations::dense(axes, given); }

  template <class Rule>
  Made& hide(Rule hidden) {
    for (std::size_t at = 0; at < given.size(); ++at) {
      if (hidden(at)) given[at] = kNaN;
    }
    return *this;
  }

  /// Some steps of the first axis.
  [[nodiscard]] Made steps(std::size_t from, std::size_t to) const {
    const std::size_t width = truth.size() / axes[0].size;
    Made part{axes,
              {truth.data() + from * width, truth.data() + to * width},
              {given.data() + from * width, given.data() + to * width}};
    Axis& time = part.axes[0];
    time.size = to - from;
    if (time.clock) time.clock->start += time.clock->step * static_cast<double>(from);
    return part;
  }

  [[nodiscard]] Cells gaps() const {
    std::vector<std::size_t> offsets;
    for (std::size_t at = 0; at < given.size(); ++at) {
      if (std::isnan(given[at])) offsets.push_back(at);
    }
    return Cells::at_offsets(shape_of(axes), offsets);
  }

  [[nodiscard]] double error(const Posterior& posterior) const {
    const Values fill = posterior.grid();
    double squares = 0;
    for (std::size_t at = 0; at < truth.size(); ++at) squares += std::pow(fill[at] - truth[at], 2);
    return std::sqrt(squares / static_cast<double>(gaps().size()));
  }
};

inline Axis hourly(std::size_t steps) {
  return {.size = steps, .ordered = true, .time = true, .clock = Clock{1.7e9, 3600}};
}

inline double root_mean_square(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

inline FitContext unwatched() {
  static Monitor monitor;
  return {monitor};
}

inline std::unique_ptr<Model> fitted(std::string_view method, const Made& made,
                                     const Settings& settings = {}) {
  return find_method(method).fit(made.data(), settings, unwatched());
}

/// The model as it comes back from a file, which holds no grid.
inline std::unique_ptr<Model> reopened(const Model& model) {
  ModelState state = model.state();
  state.arrays.erase("grid");
  state.arrays.erase("spreads");
  return restore_model(state);
}

}  // namespace tenfill
