#pragma once

#include "methods/factor/factor_model.hpp"
#include "methods/factor/penalty.hpp"

namespace tenfill::factor {

/// Also fills new rows of a table: each gets the factors that the fit would have given it, with
/// the columns' factors held.
class NmfModel : public FactorModel {
 public:
  /// `pull` is the penalty of the fit.
  NmfModel(Factorisation parts, const Pull& pull);
  explicit NmfModel(const ModelState& state);

  [[nodiscard]] std::unique_ptr<Posterior> condition(const Observations& data,
                                                     const FitContext& context) const override;
  [[nodiscard]] ModelState state() const override;

  /// The factors behind fill_rows, row-major and on the scale of factors().
  [[nodiscard]] std::vector<double> row_factors(std::span<const double> rows) const;

 private:
  [[nodiscard]] FactorModel fit_rows(std::span<const double> rows) const;

  Pull pull_;
};

}  // namespace tenfill::factor
