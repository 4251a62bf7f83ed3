#pragma once

#include <optional>

#include "kernels/forest.hpp"
#include "methods/series/block_ridge.hpp"
#include "methods/series/driver_design.hpp"

namespace tenfill {

/// One series as a regression on others, and a process for what that leaves.
class DrivenSeries {
 public:
  /// What is regressed on what.
  struct Plan {
    Index target = 0;
    std::vector<Index> sources{};
    /// Sources that often have gaps when the target does. The regression is only for the steps at
    /// which they are observed.
    std::vector<Index> needed{};
  };

  /// One plan for a series' gaps, and a second where some of them have more to go by. None for a
  /// series with too few readings.
  [[nodiscard]] static std::vector<Plan> plans_for(const DriverDesign& design, std::size_t target,
                                                   std::size_t variables);

  /// Rows of a fill and of its variances, which hold each series' fill by itself until they are
  /// written.
  struct Output {
    std::span<float> fill;
    std::span<float> variances;
  };

  /// Learns, and fills as `fill` does but from errors that were made out of bag. With no `trees`
  /// the regression is linear.
  DrivenSeries(const DriverDesign& design, Plan plan, int trees, std::uint64_t seed,
               const Output& output);
  /// Throws InputError where the state is damaged.
  DrivenSeries(const ModelState& state, std::span<const double> cycles, std::size_t series);
  [[nodiscard]] ModelState state() const;

  /// Writes the gaps that the plan is for.
  void fill(const DriverDesign& design, const Output& output) const;

  [[nodiscard]] std::size_t target() const { return plan_.target; }
  [[nodiscard]] const Process& process() const { return process_; }

 private:
  /// For each step, a mean and the usual size of its error, which is about 1 on the whole.
  struct Regression {
    std::vector<float> means;
    std::vector<float> scales;
  };

  [[nodiscard]] std::vector<float> usable_target(const DriverDesign& design) const;
  void grow(const DriverDesign& design, std::span<const float> target, const ForestOptions& options,
            Regression& regression);
  void grow_floor(const BinnedFeatures& features, std::span<const float> target,
                  ForestOptions options, Regression& regression);
  /// Turns the linear means into the blend's, given the forests' predictions.
  void blend(std::span<const float> direct, std::span<const float> corrections,
             std::span<const float> disagreement, Regression& regression) const;
  /// Puts the steps that are nearly sure to be on the floor there.
  void settle(std::span<const float> chances, Regression& regression) const;
  void write(const DriverDesign& design, const Regression& regression, std::vector<float> errors,
             const Output& output) const;

  Plan plan_;
  BlockRidge ridge_;
  /// One forest for the target, and one for what the ridge leaves.
  ForestRegressor direct_;
  ForestRegressor correction_;
  /// The chance of the least value, where many readings have it: power at night, a dry day's rain.
  std::optional<ForestRegressor> on_floor_;
  /// The weights of the two forests, the usual disagreement of the first one's trees, and the least
  /// value. Empty without forests.
  std::vector<float> blend_;
  Process process_;
};

}  // namespace tenfill
