#pragma once

#include "methods/gaussian/mean_cycles.hpp"
#include "methods/gaussian/var_field.hpp"
#include "methods/series/series_frame.hpp"

namespace tenfill {

struct VarParameters {
  SeriesFrame frame;
  MeanCycles means;
  Autoregression process;
  /// As in VarLearning.
  double tails;
};

class VarModel : public SweptModel {
 public:
  VarModel(const Shape& shape, Values grid, VarParameters parameters);
  explicit VarModel(const ModelState& state);

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

  [[nodiscard]] const VarParameters& learned() const { return *learned_; }

 private:
  std::shared_ptr<const VarParameters> learned_;
};

}  // namespace tenfill
