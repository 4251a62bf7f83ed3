#pragma once

#include <future>

#include "core/moments.hpp"
#include "methods/common/grid_model.hpp"
#include "select/stack/draws.hpp"
#include "select/stack/ensemble.hpp"
#include "select/stack/starved.hpp"

namespace tenfill {

/// A stack's estimate and spread for every gap of a grid, worked out once.
class SettledModel : public GridModel {
 public:
  /// What fills new data. It is worked out when first asked for, since a plain fill never does.
  using Learned = std::shared_future<Ensemble>;

  /// Applies the ensemble's stack to the members' posteriors for the gaps of a grid. New data comes
  /// with `starved`, and with `drifts`, an error for each column that its spreads do not know of.
  [[nodiscard]] static std::unique_ptr<SettledModel> of(
      const Surroundings& surroundings, const Ensemble& ensemble,
      std::span<const std::shared_ptr<const Posterior>> posteriors, Learned learned,
      const FitContext& context, const StarvedSeries* starved = nullptr,
      std::span<const double> drifts = {});
  SettledModel(const Shape& shape, Values grid, Values spreads, Units units,
               Calibration calibration);
  explicit SettledModel(const ModelState& state);

  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override;
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

  /// Of a sample of the gaps that were to be filled.
  [[nodiscard]] const Moments& gap_spreads() const { return gap_spreads_; }
  /// Of new data: the places within a row at which the model failed on known cells.
  [[nodiscard]] const std::vector<std::size_t>& drifted() const { return drifted_; }

 private:
  [[nodiscard]] std::unique_ptr<SettledModel> posterior_for(const Observations& grid,
                                                            std::span<const double> drifts,
                                                            const FitContext& context) const;

  Units units_;
  Calibration calibration_;
  Learned learned_;
  std::shared_ptr<JointDrawer> drawer_;
  Moments gap_spreads_;
  std::vector<std::size_t> drifted_;
};

/// An ensemble that is already known.
[[nodiscard]] SettledModel::Learned ready(Ensemble ensemble);

}  // namespace tenfill
