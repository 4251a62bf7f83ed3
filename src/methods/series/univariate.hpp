#pragma once

#include "kernels/state_space.hpp"
#include "methods/series/series_frame.hpp"
#include "problem/profile.hpp"
#include "tenfill/monitor.hpp"

namespace tenfill {

struct UnivariateOptions {
  bool cycles = true;
  /// About how many readings a process is learned from.
  int sample = 3000;
};

/// Each series of a grid by itself: a seasonal mean, and a process around it.
class Univariate {
 public:
  /// The axes must have their structure.
  Univariate(const Observations& data, const UnivariateOptions& options, const Monitor& monitor);
  /// Throws InputError where the state is damaged.
  explicit Univariate(const ModelState& state);
  void save(ModelState& state) const;

  /// The nanoseconds that learning and one `fill` take.
  [[nodiscard]] static double work(const Profile& profile, const UnivariateOptions& options);

  /// The time axis of the data that was learned from.
  [[nodiscard]] Axis own_time(const Observations& data) const { return frame.time_of(data); }
  /// The time axis of other data. Without a clock, it is placed where its cycles match best.
  [[nodiscard]] Axis matched_time(const Observations& data) const;

  /// Replaces the gaps of standardised rows by their conditional means, and gives their variances.
  [[nodiscard]] Field fill(const Axis& time, Field& rows, const Monitor& monitor) const;
  /// Replaces them by a joint draw, with the mean's weights drawn too.
  void draw(const Axis& time, Field& rows, std::uint64_t seed) const;

  SeriesFrame frame;
  std::vector<double> cycles;

 private:
  [[nodiscard]] std::span<const float> of(const std::vector<float>& all, std::size_t s) const {
    const std::size_t each = all.size() / frame.series();
    return {&all[s * each], each};
  }

  /// These have an entry, or a row as Seasons::Mean has it, for each series.
  std::vector<Process> processes_;
  std::vector<float> weights_;
  std::vector<float> doubts_;
};

}  // namespace tenfill
