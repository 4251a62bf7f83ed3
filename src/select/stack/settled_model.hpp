#pragma once

#include "methods/common/grid_model.hpp"
#include "select/stack/validation.hpp"
#include "tenfill/method.hpp"

namespace tenfill {

/// A stack's estimate and spread for every gap of a grid, worked out once. The fits are let go.
class SettledModel : public GridModel {
 public:
  SettledModel(Shape shape, Values grid, Values spreads, Units units, Calibration calibration);
  explicit SettledModel(const ModelState& state);

  [[nodiscard]] Intervals intervals(const Cells& cells, double level) const override;
  [[nodiscard]] ModelState state() const override;

 private:
  Units units_;
  Calibration calibration_;
};

/// Applies the validated stack to the gaps of a grid, and gives the summary its expected error.
[[nodiscard]] std::unique_ptr<Model> settle(const Observations& grid, const Members& members,
                                            const Units& units, const Validation& validation,
                                            const FitContext& context);

}  // namespace tenfill
