#pragma once

#include <optional>

#include "kernels/state_space.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// The spacing of an axis's indices, in steps.
[[nodiscard]] Spacing spacing_of(const Axis& time);

/// A short lag between a series' observed points, as a quarter of them have it or less.
[[nodiscard]] double close_lag(const Axis& time, std::span<const float> series);

/// Observed points of series that share a process.
struct ProcessSample {
  /// Takes about `most` points at most: a few unbroken runs, which show the short lags, and points
  /// spread over the whole length, which show the long ones.
  void add(const Axis& time, std::span<const float> series, std::size_t most);
  void add(const ProcessSample& other);

  /// As Spacing takes them.
  std::vector<double> lags;
  std::vector<float> values;
};

/// The process of greatest likelihood, for values with a mean of 0 and a variance of about 1 or
/// less. The search begins at `start` alone where there is one.
[[nodiscard]] Process fit_process(const ProcessSample& sample,
                                  const std::optional<Process>& start = {});

/// The work of that search for each point, in nanoseconds.
inline constexpr double kProcessWork = 1800;

void save_processes(std::span<const Process> processes, ModelState& state);
/// Throws InputError where they are damaged.
[[nodiscard]] std::vector<Process> saved_processes(const ModelState& state, std::size_t count);

}  // namespace tenfill
