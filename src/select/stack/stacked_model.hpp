#pragma once

#include "select/stack/validation.hpp"

namespace tenfill {

/// Factor models, and the stack that makes one estimate with intervals of them when cells are asked
/// for.
class StackedModel : public Model {
 public:
  using Posteriors = std::vector<std::shared_ptr<const Posterior>>;

  /// With `as_fitted`, the values are those of the single member, and the stack only adds spreads.
  StackedModel(Posteriors members, Units units, IndexStatistics statistics, Stack stack,
               Calibration calibration, bool as_fitted);
  explicit StackedModel(const ModelState& state);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override;
  /// Each cell by itself.
  [[nodiscard]] std::vector<double> draw(const Cells& cells, std::uint64_t seed) const override;
  [[nodiscard]] Factors factors() const override;
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

 private:
  [[nodiscard]] const Model& fitted(std::size_t member) const;
  [[nodiscard]] Estimates estimate(const Cells& cells) const;

  Posteriors members_;
  Units units_;
  IndexStatistics statistics_;
  Stack stack_;
  Calibration calibration_;
  bool as_fitted_;
  /// Whether the stack takes the members' spreads in the data's units, as in models of version 1.
  bool plain_spreads_ = false;
};

}  // namespace tenfill
