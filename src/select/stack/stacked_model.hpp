#pragma once

#include "select/stack/validation.hpp"

namespace tenfill {

/// Fits, and the stack that makes one estimate with intervals of them when cells are asked for.
class StackedModel : public Model {
 public:
  /// With `as_fitted`, the values are those of the single member, and the stack only adds spreads.
  StackedModel(Members members, Units units, IndexStatistics statistics,
               const Validation& validation, bool as_fitted);
  explicit StackedModel(const ModelState& state);

  [[nodiscard]] std::vector<double> predict(const Cells& cells) const override;
  [[nodiscard]] Values grid() const override;
  [[nodiscard]] std::vector<double> spread(const Cells& cells) const override;
  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override;
  [[nodiscard]] Factors factors() const override;
  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

 private:
  [[nodiscard]] Evidence evidence_for(const Cells& cells) const;
  [[nodiscard]] Estimates estimate(const Cells& cells) const;

  Members members_;
  Units units_;
  IndexStatistics statistics_;
  Stack stack_;
  Calibration calibration_;
  bool as_fitted_;
};

}  // namespace tenfill
